//! Probabilities between states, laid out for the inner steps.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::kernels::{Max, Sum};
use super::{Dense, DenseView, Derived, Narrow, add_outer_products, best_sum, zip_lanes};
use crate::lists::bounds_of;

/// A matrix is also kept dense if one cell in this many has an arc: a vector loop over all cells
/// is then faster than a plain loop over the arcs.
const DENSITY: usize = 16;

/// A dense step skips the impossible states if no more than one in this many is possible.
const FEW: usize = 8;

/// A sparse step does so too, if there are at least this many arcs for each state.
const WORTH_SKIPPING: usize = 4;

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

impl Entry {
    /// The arc of this probability.
    #[inline]
    pub fn new(from: u32, to: u32, weight: f64) -> Self {
        Self { from, to, weight, score: weight.ln() }
    }
}

/// The probabilities of arcs between states, with the inner steps of a [`Trellis`](super::Trellis)
/// over them. It chooses between dense and sparse kernels; memory is in proportion to the arcs.
///
/// Columns are [`width`](Self::width) long.
#[derive(Clone)]
pub struct Matrix {
    states: usize,
    by_source: Vec<Entry>,
    /// Where each state's arcs start in `by_source`, then where the last one's end.
    row_bounds: Derived<Vec<usize>>,
    by_target: Derived<Vec<Entry>>,
    dense: Option<Box<[Dense<f64>; 4]>>,
}

/// A product of a [`Matrix`] and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Sets `next[to]` to the sum of `previous[from] * weight`.
    Forward,
    /// Sets `previous[from]` to the sum of `weight * next[to]`.
    Backward,
    /// Sets `next[to]` to the best `previous[from] + score`.
    Best,
}

/// The dense forms are one for each [`Step`], and then this one for the trace back.
const SOURCE: usize = 3;

impl Matrix {
    /// Takes `(from, to, probability)` in any order, for distinct pairs of states below `states`.
    pub fn new(states: usize, arcs: impl IntoIterator<Item = (u32, u32, f64)>) -> Self {
        let entries = arcs.into_iter().map(|(from, to, weight)| Entry::new(from, to, weight));
        Self::of_entries(states, entries.collect())
    }

    /// The same, for arcs whose scores are known even where their weights have underflowed.
    pub(crate) fn of_entries(states: usize, mut by_source: Vec<Entry>) -> Self {
        if !by_source.is_sorted_by_key(|arc| (arc.from, arc.to)) {
            by_source.sort_by_key(|arc| arc.from);
            let rows = by_source.chunk_by_mut(|a, b| a.from == b.from);
            rows.for_each(|row| row.sort_unstable_by_key(|arc| arc.to));
        }
        let is_dense = by_source.len() * DENSITY >= Dense::<f64>::stride(states).saturating_pow(2);
        let dense = is_dense.then(|| {
            let arcs = || by_source.iter().map(|arc| (arc.from as usize, arc.to as usize, arc));
            let never = f64::NEG_INFINITY;
            Box::new([
                Dense::of_cells(states, 0.0, arcs().map(|(from, to, arc)| (from, to, arc.weight))),
                Dense::of_cells(states, 0.0, arcs().map(|(from, to, arc)| (to, from, arc.weight))),
                Dense::of_cells(states, never, arcs().map(|(from, to, arc)| (from, to, arc.score))),
                Dense::of_cells(states, never, arcs().map(|(from, to, arc)| (to, from, arc.score))),
            ])
        });
        Self {
            states,
            by_source,
            row_bounds: Derived::default(),
            by_target: Derived::default(),
            dense,
        }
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

    /// The dense form that a step uses, if there is one.
    #[inline(always)]
    fn dense(&self, kind: Step) -> Option<DenseView<'_, f64>> {
        Some(self.dense.as_ref()?[kind as usize].view())
    }

    /// The arcs, by source and then by target.
    #[inline(always)]
    pub fn arcs(&self) -> &[Entry] {
        &self.by_source
    }

    /// Where the arcs that leave `from` stand among [`arcs`](Self::arcs).
    #[inline]
    pub fn range_from(&self, from: usize) -> Range<usize> {
        let bounds = self
            .row_bounds
            .get(|| bounds_of(self.states, &self.by_source, |arc| arc.from as usize));
        bounds.get(from..from + 2).map_or(0..0, |bounds| bounds[0]..bounds[1])
    }

    /// The arcs that enter `to`, by source.
    #[inline]
    pub fn arcs_into(&self, to: usize) -> &[Entry] {
        let arcs = self.by_target();
        // A model may have a matrix for each symbol, too many to keep bounds for every state.
        let start = |state: usize| match arcs.len() == self.states.saturating_mul(self.states) {
            true => state.min(self.states) * self.states,
            false => arcs.partition_point(|arc| (arc.to as usize) < state),
        };
        &arcs[start(to)..start(to + 1)]
    }

    #[inline]
    fn by_target(&self) -> &[Entry] {
        self.by_target.get(|| {
            let mut arcs = self.by_source.clone();
            arcs.sort_by_key(|arc| arc.to);
            arcs
        })
    }

    /// The lowest `from` that gives `to` its best score.
    #[inline(always)]
    pub fn best_source(&self, simd: impl Simd, previous: &[f64], to: usize) -> usize {
        match &self.dense {
            Some(dense) => best_sum(simd, previous, dense[SOURCE].view().row(to)),
            None => self.sparse_source(previous, to),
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

    /// The same steps, unrolled in the caller's code, if the matrix is dense and `WIDTH` wide.
    #[inline(always)]
    pub fn narrow<const WIDTH: usize>(&self) -> Option<Narrow<'_, WIDTH>> {
        let dense = self.dense.as_ref().filter(|_| self.width() == WIDTH)?;
        let cells = |kind: usize| dense[kind].view().cells().as_chunks().0.first_chunk();
        Some(Narrow {
            forward: cells(Step::Forward as usize)?,
            backward: cells(Step::Backward as usize)?,
            best: cells(Step::Best as usize)?,
            source: cells(SOURCE)?,
        })
    }

    /// How many sums [`count`](Self::count) keeps.
    #[inline]
    pub fn count_len(&self) -> usize {
        if self.is_dense() { self.states * self.width() } else { self.by_source.len() }
    }

    /// Adds the [`factors`](super::Flow::factors) of some columns, which lie end to end, to `sums`.
    pub fn count(&self, level: Level, before: &[f64], after: &[f64], sums: &mut [f64]) {
        let (width, sums) = (self.width(), &mut sums[..self.count_len()]);
        let columns = before.chunks_exact(width).zip(after.chunks_exact(width));
        if self.is_dense() && self.has_few(level, before, 0.0) {
            return dispatch!(level, _ => for (before, after) in columns {
                for (sums, &past) in sums.chunks_exact_mut(width).zip(before).filter(|row| *row.1 > 0.0) {
                    zip_lanes(sums, after, |sum, future| sum + past * future);
                }
            });
        } else if self.is_dense() {
            return dispatch!(level, simd => add_outer_products(simd, width, before, after, sums));
        }
        for (before, after) in columns {
            self.leaving(level, before, 0.0, |arcs| {
                for (sum, arc) in sums[arcs.clone()].iter_mut().zip(&self.by_source[arcs]) {
                    *sum += before[arc.from as usize] * after[arc.to as usize];
                }
            });
        }
    }

    /// The expected use of each of the [`arcs`](Self::arcs), from the sums that were counted.
    pub fn expected<'a>(&'a self, sums: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.by_source.iter().enumerate().map(move |(index, arc)| {
            let cell = arc.from as usize * self.width() + arc.to as usize;
            arc.weight * sums[if self.is_dense() { cell } else { index }]
        })
    }

    /// Takes a step from one column, or from several that lie end to end. A form that uses one
    /// matrix throughout gains by giving each `column` its number: a large matrix is then read in
    /// alternate directions, and partly from the cache.
    pub fn step(&self, level: Level, kind: Step, column: usize, input: &[f64], output: &mut [f64]) {
        let (Some(matrix), width) = (self.dense(kind), self.width()) else {
            let columns = input.chunks(self.width()).zip(output.chunks_mut(self.width()));
            return columns
                .for_each(|(input, output)| self.sparse_step(level, kind, input, output));
        };
        let upwards = column % 2 == 1;
        if kind == Step::Best && self.has_few(level, input, f64::NEG_INFINITY) {
            return dispatch!(level, _ => few_rows(matrix, input, output, f64::NEG_INFINITY, |best, factor, score| {
                if factor + score > best { factor + score } else { best }
            }));
        } else if kind != Step::Best && self.has_few(level, input, 0.0) {
            return dispatch!(level, _ => few_rows(matrix, input, output, 0.0, |sum, factor, weight| sum + factor * weight));
        }
        match kind {
            Step::Best if output.len() > width => {
                dispatch!(level, simd => matrix.products::<_, Max>(simd, input, output));
            }
            Step::Best => {
                dispatch!(level, simd => matrix.product::<_, Max>(simd, upwards, input, output))
            }
            _ if output.len() > width => {
                dispatch!(level, simd => matrix.sum_products(simd, input, output));
            }
            _ => dispatch!(level, simd => matrix.product::<_, Sum>(simd, upwards, input, output)),
        }
    }

    /// Whether so few states are possible, as after a pin or a word with few tags, that it pays
    /// to skip the rows of the others.
    #[inline]
    fn has_few(&self, level: Level, columns: &[f64], nothing: f64) -> bool {
        // The first few states settle the usual case, in which all are possible.
        self.states > 16
            && columns[..columns.len().min(4)].contains(&nothing)
            && dispatch!(level, _ => columns.iter().filter(|&&value| value != nothing).count())
                <= columns.len() / FEW
    }

    /// The states that are possible, if it pays a sparse step to skip the others.
    #[inline]
    fn few(
        &self,
        level: Level,
        column: &[f64],
        nothing: f64,
    ) -> Option<impl Iterator<Item = usize>> {
        let pays = self.by_source.len() >= WORTH_SKIPPING * self.states
            && self.has_few(level, column, nothing);
        pays.then(|| (0..self.states).filter(move |&state| column[state] != nothing))
    }

    /// Shows `visit` stretches of the arcs, among which are all that leave a possible state.
    #[inline]
    fn leaving(
        &self,
        level: Level,
        column: &[f64],
        nothing: f64,
        mut visit: impl FnMut(Range<usize>),
    ) {
        match self.few(level, column, nothing) {
            Some(states) => states.for_each(|from| visit(self.range_from(from))),
            None => visit(0..self.by_source.len()),
        }
    }

    /// Each loop takes the arcs in the order that spreads its writes, so they need not wait.
    fn sparse_step(&self, level: Level, kind: Step, input: &[f64], output: &mut [f64]) {
        let nothing = if kind == Step::Best { f64::NEG_INFINITY } else { 0.0 };
        output.fill(nothing);
        match kind {
            Step::Forward => self.leaving(level, input, nothing, |arcs| {
                for arc in &self.by_source[arcs] {
                    output[arc.to as usize] += input[arc.from as usize] * arc.weight;
                }
            }),
            Step::Backward => {
                let mut gather = |arcs: &[Entry]| {
                    for arc in arcs {
                        output[arc.from as usize] += input[arc.to as usize] * arc.weight;
                    }
                };
                match self.few(level, input, nothing) {
                    Some(states) => states.for_each(|to| gather(self.arcs_into(to))),
                    None => gather(self.by_target()),
                }
            }
            Step::Best => self.leaving(level, input, nothing, |arcs| {
                for arc in &self.by_source[arcs] {
                    let (best, score) =
                        (&mut output[arc.to as usize], input[arc.from as usize] + arc.score);
                    *best = if score > *best { score } else { *best };
                }
            }),
        }
    }
}

/// A dense step over just the states whose value is not `nothing`.
#[inline(always)]
fn few_rows(
    matrix: DenseView<f64>,
    input: &[f64],
    output: &mut [f64],
    nothing: f64,
    gather: impl Fn(f64, f64, f64) -> f64,
) {
    let width = matrix.row(0).len();
    output.fill(nothing);
    for (input, output) in input.chunks_exact(width).zip(output.chunks_exact_mut(width)) {
        for (state, &factor) in input.iter().enumerate().filter(|(_, factor)| **factor != nothing) {
            zip_lanes(output, matrix.row(state), |total, cell| gather(total, factor, cell));
        }
    }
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
