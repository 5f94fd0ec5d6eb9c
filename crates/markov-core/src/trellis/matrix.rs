//! Probabilities between states, laid out for the inner steps.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

use super::{Dense, DenseView, add_outer_products, best_sum};

/// A matrix is also kept dense if one cell in this many has an arc: a vector loop over all cells
/// is then faster than a plain loop over the arcs.
const DENSITY: usize = 16;

/// One entry of a [`Matrix`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    /// The state left.
    pub from: u32,
    /// The state entered.
    pub to: u32,
    /// The probability.
    pub weight: f64,
    /// Its logarithm.
    pub score: f64,
}

/// The probabilities of arcs between states, with the inner steps of a [`Trellis`](super::Trellis)
/// over them. It chooses between dense and sparse kernels; memory is in proportion to the arcs.
///
/// Columns are [`width`](Self::width) long. Call the steps inside `fearless_simd::dispatch!`.
#[derive(Clone)]
pub struct Matrix {
    states: usize,
    by_source: Vec<Entry>,
    by_target: Vec<Entry>,
    dense: Option<Box<[Dense<f64>; 4]>>,
}

/// The products that the steps need, which index the dense forms.
const FORWARD: usize = 0;
const BACKWARD: usize = 1;
const BEST: usize = 2;
const SOURCE: usize = 3;

impl Matrix {
    /// Takes `(from, to, probability)` in any order, for distinct pairs of states below `states`.
    pub fn new(states: usize, arcs: impl IntoIterator<Item = (u32, u32, f64)>) -> Self {
        let entry =
            |(from, to, weight): (_, _, f64)| Entry { from, to, weight, score: weight.ln() };
        let mut by_source: Vec<_> = arcs.into_iter().map(entry).collect();
        by_source.sort_by_key(|arc| (arc.from, arc.to));
        let mut by_target = by_source.clone();
        by_target.sort_by_key(|arc| arc.to);
        let is_dense = by_source.len() * DENSITY >= Dense::<f64>::stride(states).saturating_pow(2);
        let dense = is_dense.then(|| {
            let mut cells = vec![[0.0, f64::NEG_INFINITY]; states * states];
            for arc in &by_source {
                cells[arc.from as usize * states + arc.to as usize] = [arc.weight, arc.score];
            }
            Box::new([
                Dense::new(states, 0.0, |from, to| cells[from * states + to][0]),
                Dense::new(states, 0.0, |to, from| cells[from * states + to][0]),
                Dense::new(states, f64::NEG_INFINITY, |from, to| cells[from * states + to][1]),
                Dense::new(states, f64::NEG_INFINITY, |to, from| cells[from * states + to][1]),
            ])
        });
        Self { states, by_source, by_target, dense }
    }

    /// The length of a column, with its padding.
    #[inline(always)]
    pub fn width(&self) -> usize {
        Dense::<f64>::stride(self.states)
    }

    /// Whether the steps use dense kernels.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        self.dense.is_some()
    }

    /// The arcs, by source and then by target.
    #[inline(always)]
    pub fn arcs(&self) -> &[Entry] {
        &self.by_source
    }

    /// Where the arcs that leave `from` stand among [`arcs`](Self::arcs).
    #[inline]
    pub fn range_from(&self, from: usize) -> std::ops::Range<usize> {
        let start = |state| self.by_source.partition_point(|arc| (arc.from as usize) < state);
        start(from)..start(from + 1)
    }

    /// The arcs that enter `to`, by source.
    #[inline]
    pub fn arcs_into(&self, to: usize) -> &[Entry] {
        let start = |state| self.by_target.partition_point(|arc| (arc.to as usize) < state);
        &self.by_target[start(to)..start(to + 1)]
    }

    /// Sets `next[to]` to the sum of `previous[from] * weight`, for one column or for several
    /// that lie end to end.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, previous: &[f64], next: &mut [f64]) {
        self.step::<S, FORWARD>(simd, previous, next);
    }

    /// Sets `previous[from]` to the sum of `weight * next[to]`, likewise.
    #[inline(always)]
    pub fn backward<S: Simd>(&self, simd: S, next: &[f64], previous: &mut [f64]) {
        self.step::<S, BACKWARD>(simd, next, previous);
    }

    /// Sets `next[to]` to the best `previous[from] + score`, for one column.
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, previous: &[f64], next: &mut [f64]) {
        self.step::<S, BEST>(simd, previous, next);
    }

    /// The lowest `from` that gives `to` its best score.
    #[inline(always)]
    pub fn best_source<S: Simd>(&self, simd: S, previous: &[f64], to: usize) -> usize {
        match &self.dense {
            Some(dense) if previous.len() == 4 => {
                best_sources(simd, dense[BEST].view(), previous)[to % 4] as usize
            }
            Some(dense) => best_sum(simd, previous, dense[SOURCE].view().row(to)),
            None => self.sparse_source(previous, to),
        }
    }

    /// How many sums [`count`](Self::count) keeps.
    #[inline]
    pub fn count_len(&self) -> usize {
        if self.is_dense() { self.states * self.width() } else { self.by_source.len() }
    }

    /// Adds the [`factors`](super::Flow::factors) of some columns, which lie end to end, to `sums`.
    pub fn count(&self, level: Level, before: &[f64], after: &[f64], sums: &mut [f64]) {
        let (width, sums) = (self.width(), &mut sums[..self.count_len()]);
        if self.is_dense() {
            return dispatch!(level, simd => add_outer_products(simd, width, before, after, sums));
        }
        for (before, after) in before.chunks_exact(width).zip(after.chunks_exact(width)) {
            for (sum, arc) in sums.iter_mut().zip(&self.by_source) {
                *sum += before[arc.from as usize] * after[arc.to as usize];
            }
        }
    }

    /// The expected use of each of the [`arcs`](Self::arcs), from the sums that were counted.
    pub fn expected<'a>(&'a self, sums: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.by_source.iter().enumerate().map(move |(index, arc)| {
            let cell = arc.from as usize * self.width() + arc.to as usize;
            arc.weight * sums[if self.is_dense() { cell } else { index }]
        })
    }

    /// Narrow columns get unrolled code in the caller; beside wider ones, a call costs nothing.
    #[inline(always)]
    fn step<S: Simd, const KIND: usize>(&self, simd: S, input: &[f64], output: &mut [f64]) {
        match (&self.dense, output.len()) {
            (Some(dense), 4) => row_step::<S, KIND>(simd, dense, &input[..4], &mut output[..4]),
            (Some(dense), 8) if self.states > 4 => {
                row_step::<S, KIND>(simd, dense, &input[..8], &mut output[..8]);
            }
            (Some(dense), 16) if self.states > 8 => {
                row_step::<S, KIND>(simd, dense, &input[..16], &mut output[..16]);
            }
            _ => self.wide_step(simd.level(), KIND, input, output),
        }
    }

    fn wide_step(&self, level: Level, kind: usize, input: &[f64], output: &mut [f64]) {
        let (Some(dense), width) = (&self.dense, self.width()) else {
            let columns = input.chunks(self.width()).zip(output.chunks_mut(self.width()));
            return columns.for_each(|(input, output)| self.sparse_step(kind, input, output));
        };
        let matrix = dense[kind].view();
        match kind {
            BEST => dispatch!(level, simd => matrix.max_sum(simd, input, output)),
            _ if output.len() > width => {
                dispatch!(level, simd => matrix.sum_products(simd, input, output));
            }
            _ => dispatch!(level, simd => matrix.sum_product(simd, input, output)),
        }
    }

    /// Each loop takes the arcs in the order that spreads its writes, so they need not wait.
    fn sparse_step(&self, kind: usize, input: &[f64], output: &mut [f64]) {
        output.fill(if kind == BEST { f64::NEG_INFINITY } else { 0.0 });
        match kind {
            FORWARD => self.by_source.iter().for_each(|arc| {
                output[arc.to as usize] += input[arc.from as usize] * arc.weight;
            }),
            BACKWARD => self.by_target.iter().for_each(|arc| {
                output[arc.from as usize] += input[arc.to as usize] * arc.weight;
            }),
            _ => self.by_source.iter().for_each(|arc| {
                let (best, score) =
                    (&mut output[arc.to as usize], input[arc.from as usize] + arc.score);
                *best = if score > *best { score } else { *best };
            }),
        }
    }

    fn sparse_source(&self, previous: &[f64], to: usize) -> usize {
        let scored = self
            .arcs_into(to)
            .iter()
            .map(|arc| (arc.from, previous[arc.from as usize] + arc.score));
        scored
            .reduce(|best, arc| if arc.1 > best.1 { arc } else { best })
            .map_or(0, |best| best.0 as usize)
    }
}

#[inline(always)]
fn row_step<S: Simd, const KIND: usize>(
    simd: S,
    dense: &[Dense<f64>; 4],
    input: &[f64],
    output: &mut [f64],
) {
    if const { KIND == BEST } {
        dense[KIND].view().max_sum(simd, input, output);
    } else {
        dense[KIND].view().sum_product(simd, input, output);
    }
}

/// The best sources of all four states. That is more work than finding one, but none of it waits
/// for the state that the trace back is in.
#[inline(always)]
fn best_sources<S: Simd>(simd: S, scores: DenseView<f64>, previous: &[f64]) -> [i64; 4] {
    let mut best = f64x4::from_slice(simd, &scores.cells()[..4]) + previous[0];
    let mut sources = fearless_simd::i64x4::splat(simd, 0);
    for from in 1..4 {
        let score = f64x4::from_slice(simd, &scores.cells()[4 * from..][..4]) + previous[from];
        sources = score.simd_gt(best).select(SimdBase::splat(simd, from as i64), sources);
        best = best.max(score);
    }
    sources.into()
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        self.states == other.states && self.by_source == other.by_source
    }
}

impl std::fmt::Debug for Matrix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Matrix({} states, {} arcs)", self.states, self.by_source.len())
    }
}
