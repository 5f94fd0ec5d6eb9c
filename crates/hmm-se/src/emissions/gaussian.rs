//! Emissions of real vectors from normal distributions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};
use markov_core::hmm::HmmError;
use markov_core::trellis::Dense;
use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::{Emissions, Sampled, check_numbers};
use crate::ModelError;

/// A normal distribution for each emitter, with diagonal or full covariances.
///
/// A sequence is its vectors end to end, and a vector of NaNs is missing.
///
/// ```
/// use hmm_se::{DMatrix, Gaussian, GaussianHmm, Hmm, StateId, Transitions};
///
/// let means = DMatrix::from_row_slice(2, 2, &[0.0, 0.0, 5.0, 5.0]);
/// let emissions = Gaussian::diagonal(&means, &DMatrix::repeat(2, 2, 1.0))?;
/// let model = GaussianHmm::new(Transitions::uniform(["low", "high"].into_iter().collect())?, emissions)?;
/// let points = [[0.3, -0.2], [4.1, 5.6]];
/// assert_eq!(*model.viterbi(points.as_flattened())?.states, [StateId(0), StateId(1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    pub(super) normals: Vec<Normal>,
    pub(super) dimension: usize,
    /// Rows that run across the emitters, so that a vector holds several of them: the density's
    /// constant, the mean's coordinates, then the entries of the inverse factor.
    lanes: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Normal {
    pub(super) mean: DVector<f64>,
    /// The covariance matrix, or its diagonal as one column.
    pub(super) spread: DMatrix<f64>,
    /// Its Cholesky factor, in the same shape.
    pub(super) factor: DMatrix<f64>,
}

impl Normal {
    /// `None` unless all is finite and the covariance is symmetric and positive definite.
    pub(super) fn new(mean: DVector<f64>, spread: DMatrix<f64>) -> Option<Self> {
        let factor = if spread.ncols() == 1 {
            spread.map(f64::sqrt)
        } else {
            let scale = spread.diagonal().map(f64::sqrt);
            let skew = (&spread - spread.transpose()).component_div(&(&scale * scale.transpose()));
            spread
                .clone()
                .cholesky()
                .filter(|_| skew.iter().all(|skew| skew.abs() < 1e-6))?
                .unpack()
        };
        let normal = Self { mean, spread, factor };
        let finite = normal.mean.iter().chain(&normal.factor).all(|number| number.is_finite());
        (finite && normal.pivots().all(|pivot| pivot > 1e-150)).then_some(normal)
    }

    /// Each coordinate's standard deviation, given those before it.
    pub(super) fn pivots(&self) -> impl Iterator<Item = f64> {
        (0..self.mean.len()).map(|row| self.factor[(row, row.min(self.factor.ncols() - 1))])
    }

    fn lane(&self) -> Vec<f64> {
        let size = self.mean.len();
        let volume = self.pivots().map(f64::ln).sum::<f64>();
        let mut lane = vec![-volume - 0.5 * size as f64 * std::f64::consts::TAU.ln()];
        lane.extend(&self.mean);
        if self.factor.ncols() == 1 {
            lane.extend(self.pivots().map(f64::recip));
        } else {
            let mut inverse = DMatrix::identity(size, size);
            self.factor.solve_lower_triangular_mut(&mut inverse);
            (0..size).for_each(|row| lane.extend((0..=row).map(|column| inverse[(row, column)])));
        }
        lane
    }
}

impl Gaussian {
    /// Takes means and variances, each with a row for each emitter.
    ///
    /// # Errors
    ///
    /// The sizes disagree, a number is not finite, or a variance is not positive.
    pub fn diagonal(means: &DMatrix<f64>, variances: &DMatrix<f64>) -> Result<Self, ModelError> {
        let spreads = variances
            .row_iter()
            .map(|row| DMatrix::from_iterator(row.len(), 1, row.iter().copied()));
        Self::checked(means, spreads.collect(), 1)
    }

    /// Takes means, with a row for each emitter, and a covariance matrix for each.
    ///
    /// # Errors
    ///
    /// The sizes disagree, a number is not finite, or a matrix is not symmetric and positive definite.
    pub fn full(means: &DMatrix<f64>, covariances: &[DMatrix<f64>]) -> Result<Self, ModelError> {
        Self::checked(means, covariances.to_vec(), means.ncols())
    }

    fn checked(
        means: &DMatrix<f64>,
        spreads: Vec<DMatrix<f64>>,
        columns: usize,
    ) -> Result<Self, ModelError> {
        ModelError::size("covariances", means.nrows(), spreads.len())?;
        if means.is_empty() {
            return Err(ModelError::invalid("the matrix of means", "is empty"));
        }
        let normals = means.row_iter().zip(spreads).enumerate().map(|(emitter, (mean, spread))| {
            ModelError::size("variances for each mean", mean.len(), spread.nrows())?;
            ModelError::size("columns of covariances", columns, spread.ncols())?;
            let cause = "needs a finite mean and a symmetric, positive definite covariance";
            Normal::new(mean.transpose(), spread)
                .ok_or_else(|| ModelError::invalid(format!("Gaussian {}", emitter + 1), cause))
        });
        Ok(Self::assemble(normals.collect::<Result<_, _>>()?))
    }

    pub(super) fn assemble(normals: Vec<Normal>) -> Self {
        let (stride, mut lanes) = (Dense::<f64>::stride(normals.len()), Vec::new());
        for (emitter, lane) in normals.iter().map(Normal::lane).enumerate() {
            lanes.resize(lane.len() * stride, 0.0);
            lanes[emitter..]
                .iter_mut()
                .step_by(stride)
                .zip(lane)
                .for_each(|(cell, value)| *cell = value);
        }
        Self { dimension: normals[0].mean.len(), normals, lanes }
    }

    /// Whether the coordinates are independent.
    pub fn is_diagonal(&self) -> bool {
        self.normals[0].spread.ncols() == 1
    }

    /// The mean of `emitter`.
    pub fn mean(&self, emitter: usize) -> &DVector<f64> {
        &self.normals[emitter].mean
    }

    /// The variance of each coordinate of `emitter`.
    pub fn variances(&self, emitter: usize) -> DVector<f64> {
        let spread = &self.normals[emitter].spread;
        if self.is_diagonal() { spread.column(0).into() } else { spread.diagonal() }
    }

    /// The covariance matrix of `emitter`.
    pub fn covariance(&self, emitter: usize) -> DMatrix<f64> {
        match self.is_diagonal() {
            true => DMatrix::from_diagonal(&self.variances(emitter)),
            false => self.normals[emitter].spread.clone(),
        }
    }

    /// A row of `out` for each point, `V::LEN` emitters at a time.
    #[inline(always)]
    fn densities<S: Simd, V: SimdFloat<S, Element = f64>>(
        &self,
        simd: S,
        points: &[f64],
        stride: usize,
        out: &mut [f64],
    ) {
        let (zero, is_diagonal) = (V::splat(simd, 0.0), self.is_diagonal());
        for (point, out) in points.chunks_exact(self.dimension).zip(out.chunks_exact_mut(stride)) {
            for (vector, out) in out.chunks_exact_mut(V::LEN).enumerate() {
                let (mut distance, mut entry) = (zero, 1 + point.len());
                for row in 0..point.len() {
                    let mut whitened = zero;
                    for column in if is_diagonal { row } else { 0 }..row + 1 {
                        let offset = self.offset::<S, V>(simd, point, column, stride, vector);
                        whitened = offset
                            .mul_add(self.lane::<S, V>(simd, entry, stride, vector), whitened);
                        entry += 1;
                    }
                    distance = whitened.mul_add(whitened, distance);
                }
                distance.mul_add(-0.5, self.lane::<S, V>(simd, 0, stride, vector)).store_slice(out);
            }
        }
    }

    /// How far one coordinate of several emitters' means is above the point's.
    #[inline(always)]
    pub(super) fn offset<S: Simd, V: SimdFloat<S, Element = f64>>(
        &self,
        simd: S,
        point: &[f64],
        coordinate: usize,
        stride: usize,
        vector: usize,
    ) -> V {
        self.lane::<S, V>(simd, 1 + coordinate, stride, vector) - point[coordinate]
    }

    #[inline(always)]
    fn lane<S: Simd, V: SimdFloat<S, Element = f64>>(
        &self,
        simd: S,
        row: usize,
        stride: usize,
        vector: usize,
    ) -> V {
        V::from_slice(simd, &self.lanes[row * stride + vector * V::LEN..][..V::LEN])
    }
}

impl Emissions for Gaussian {
    type Observation = f64;

    fn emitters(&self) -> usize {
        self.normals.len()
    }

    fn dimension(&self) -> usize {
        self.dimension
    }

    fn check(&self, observations: &[f64]) -> Result<(), HmmError> {
        check_numbers(observations, self.dimension, f64::is_finite)
    }

    fn log_likelihoods(&self, observation: &[f64], out: &mut [f64]) {
        let mut row = vec![0.0; Dense::<f64>::stride(self.emitters())];
        self.fill(Level::new(), observation, row.len(), &mut row);
        out.copy_from_slice(&row[..self.emitters()]);
    }

    fn fill(&self, level: Level, points: &[f64], stride: usize, out: &mut [f64]) {
        dispatch!(level, simd => match stride {
            4 => self.densities::<_, f64x4<_>>(simd, points, 4, out),
            _ => self.densities::<_, fearless_simd::f64x8<_>>(simd, points, stride, out),
        });
    }
}

impl Sampled for Gaussian {
    fn expectation(&self, emitter: usize) -> Option<Vec<f64>> {
        Some(self.mean(emitter).as_slice().to_vec())
    }

    fn draw(&self, emitter: usize, rng: &mut impl Rng, emitted: &mut Vec<f64>) {
        let Normal { mean, factor, .. } = &self.normals[emitter];
        let noise = DVector::from_fn(self.dimension, |_, _| rng.sample::<f64, _>(StandardNormal));
        let offset = if self.is_diagonal() {
            factor.column(0).component_mul(&noise)
        } else {
            factor * noise
        };
        emitted.extend(&(mean + offset));
    }
}
