//! Estimating normal distributions.
//!
//! Moments are taken about each emitter's present mean, so that a mean far from 0 does not cancel
//! the digits of a small variance.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x4, f64x8};
use markov_core::hmm::{FitOptions, Sequence};
use markov_core::trellis::Dense;
use markov_core::{Distribution, Generator};
use nalgebra::{DMatrix, DVector};

use super::gaussian::Normal;
use super::{Emissions, Estimable, Gaussian, Shares, any_equal};

/// Restarts choose their means among about this many points.
const CANDIDATES: usize = 4096;

impl Gaussian {
    /// The pairs of coordinates whose second moments are counted.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let first = |row| if self.is_diagonal() { row } else { 0 };
        (0..self.dimension).flat_map(move |row| (first(row)..=row).map(move |column| (row, column)))
    }

    /// Counts lie in rows across the emitters: the total share, then for each coordinate its first
    /// moment and its second moments.
    #[inline(always)]
    fn add_moments<S: Simd, V: SimdFloat<S, Element = f64>>(
        &self,
        simd: S,
        points: &[f64],
        stride: usize,
        shares: &[f64],
        counts: &mut [f64],
    ) {
        let is_diagonal = self.is_diagonal();
        for (point, shares) in points.chunks_exact(self.dimension).zip(shares.chunks_exact(stride))
        {
            if point[0].is_nan() {
                continue;
            }
            for (vector, shares) in shares.chunks_exact(V::LEN).enumerate() {
                let (share, mut at) = (V::from_slice(simd, shares), vector * V::LEN);
                add_to(simd, counts, &mut at, stride, share);
                for row in 0..point.len() {
                    let moment = share * self.offset::<S, V>(simd, point, row, stride, vector);
                    add_to(simd, counts, &mut at, stride, moment);
                    for column in if is_diagonal { row } else { 0 }..row + 1 {
                        let offset = self.offset::<S, V>(simd, point, column, stride, vector);
                        add_to(simd, counts, &mut at, stride, moment * offset);
                    }
                }
            }
        }
    }

    /// Where the counts give no sound covariance, the mean moves alone, which is still a gain.
    fn estimate(&self, old: &Normal, mut counts: impl Iterator<Item = f64>) -> Option<Normal> {
        let total = counts.next().filter(|total| total.is_normal())?;
        let (mut offset, mut spread) = (DVector::zeros(self.dimension), old.spread.clone());
        // A standard deviation below this may be rounding and nothing else.
        let mut noise = old.mean.map(|mean| 1e-13 * mean.abs());
        noise.iter_mut().zip(old.pivots()).for_each(|(noise, pivot)| *noise += 1e-10 * pivot);
        for (row, column) in self.pairs() {
            if self.is_diagonal() || column == 0 {
                offset[row] = counts.next()? / total;
            }
            let moment = counts.next()? / total;
            let covariance = moment - offset[row] * offset[column];
            if self.is_diagonal() {
                spread[row] = covariance;
            } else {
                (spread[(row, column)], spread[(column, row)]) = (covariance, covariance);
            }
            if row == column {
                noise[row] += 1e-6 * moment.sqrt();
            }
        }
        let mean = &old.mean - offset;
        let is_sound = |new: &Normal| {
            total > 1.5 && new.pivots().zip(&noise).all(|(pivot, &noise)| pivot > noise)
        };
        old.prop_up(&mut spread, &noise);
        let new = Normal::new(mean.clone(), spread).filter(is_sound);
        new.or_else(|| Normal::new(mean, old.spread.clone()))
    }
}

impl Normal {
    /// A coordinate that is constant, or is fixed by those before it, would make the likelihood
    /// endless. In `spread` it gets back the variance that it has here, given those before it.
    /// The likelihood is a product over the coordinates, so the others still reach their best.
    fn prop_up(&self, spread: &mut DMatrix<f64>, noise: &DVector<f64>) {
        let mut unexplained = spread.clone();
        for (axis, pivot) in self.pivots().enumerate() {
            let cell = (axis, axis.min(spread.ncols() - 1));
            let variance = unexplained[cell];
            if variance <= noise[axis].powi(2) {
                spread[cell] += pivot.powi(2) - variance;
            } else if spread.ncols() > 1 {
                let column = unexplained.column(axis).clone_owned();
                unexplained.ger(-variance.recip(), &column, &column, 1.0);
            }
        }
    }
}

#[inline(always)]
fn add_to<S: Simd, V: SimdFloat<S, Element = f64>>(
    simd: S,
    counts: &mut [f64],
    at: &mut usize,
    stride: usize,
    term: V,
) {
    let sums = &mut counts[*at..][..V::LEN];
    (V::from_slice(simd, sums) + term).store_slice(sums);
    *at += stride;
}

impl Estimable for Gaussian {
    fn count_len(&self) -> usize {
        (1 + self.free_parameters() / self.emitters()) * Dense::<f64>::stride(self.emitters())
    }

    fn count(&self, shares: Shares<f64>, counts: &mut [f64]) {
        let Shares { level, observations: points, table: shares, stride, .. } = shares;
        dispatch!(level, simd => match stride {
            4 => self.add_moments::<_, f64x4<_>>(simd, points, 4, shares, counts),
            _ => self.add_moments::<_, f64x8<_>>(simd, points, stride, shares, counts),
        });
    }

    fn reestimate(&self, counts: &[f64], _: &FitOptions) -> Self {
        let stride = Dense::<f64>::stride(self.emitters());
        let normals = self.normals.iter().enumerate().map(|(emitter, old)| {
            let counts = counts[emitter..].iter().step_by(stride).copied();
            self.estimate(old, counts).unwrap_or_else(|| old.clone())
        });
        Self::assemble(normals.collect())
    }

    /// Means are points of the data, drawn far apart as in k-means++, and each variance is that of
    /// the points about their nearest mean.
    fn randomized(&self, data: &[Sequence<f64>], rng: &mut Generator) -> Self {
        let all = data.iter().flat_map(|sequence| sequence.observations.chunks(self.dimension));
        let all = all.filter(|point| !point[0].is_nan());
        // An odd step does not fall in with data that alternates.
        let step = (all.clone().count() / CANDIDATES) | 1;
        let points: Vec<_> = all.step_by(step).map(DVector::from_column_slice).collect();
        let mut gaps = vec![DVector::repeat(self.dimension, f64::INFINITY); points.len()];
        let mut means = Vec::new();
        for old in &self.normals {
            let weights = gaps.iter().map(|gap| gap.sum().clamp(f64::MIN_POSITIVE, 1e300));
            let choice = Distribution::from_weights(weights.collect());
            let mean = choice.map_or(&old.mean, |choice| &points[choice.sample(rng)]);
            for (gap, point) in gaps.iter_mut().zip(&points) {
                let squares = (point - mean).map(|offset| offset * offset);
                if squares.sum() < gap.sum() {
                    *gap = squares;
                }
            }
            means.push(mean.clone());
        }
        let variances = gaps.iter().fold(DVector::zeros(self.dimension), |sum, gap| sum + gap)
            / gaps.len() as f64;
        let normals = self.normals.iter().zip(means).map(|(old, mean)| {
            let mut spread = match self.is_diagonal() {
                true => DMatrix::from_column_slice(self.dimension, 1, variances.as_slice()),
                false => DMatrix::from_diagonal(&variances),
            };
            old.prop_up(&mut spread, &DVector::zeros(self.dimension));
            Normal::new(mean.clone(), spread).unwrap_or_else(|| Normal { mean, ..old.clone() })
        });
        Self::assemble(normals.collect())
    }

    fn has_twins(&self) -> bool {
        let numbers = self.normals.iter().map(|normal| normal.mean.iter().chain(&normal.spread));
        any_equal(numbers.map(|numbers| numbers.map(|number| number.to_bits()).collect()))
    }

    fn free_parameters(&self) -> usize {
        let size = self.dimension;
        self.emitters() * (size + if self.is_diagonal() { size } else { size * (size + 1) / 2 })
    }
}
