//! Inference and counting for every form whose arcs emit symbols.

use fearless_simd::{Simd, dispatch};

use super::{Job, Outcome};
use crate::trellis::{Entry, Matrix, Step, Trellis, Underflow};
use crate::{StateId, SymbolId};

/// Where every arc exists and none is lighter than this, no vanished state can matter again.
const MIXING_WEIGHT: f64 = 1e-70;

/// A model's arcs regrouped as a matrix for each thing that a position can hold.
#[derive(Clone, Debug)]
pub struct ArcMatrices {
    /// One for each symbol, then the one for a missing symbol.
    matrices: Vec<Matrix>,
    /// The start states, as arcs from the trellis's source.
    start: Matrix,
    /// Where each matrix's counts begin, after those of the states; then where they end.
    count_bounds: Vec<usize>,
    underflow: Underflow,
}

/// The expected counts of a model's parts.
pub struct Uses<'a, I> {
    /// Of starting in each state.
    pub start: &'a [f64],
    /// For each symbol, of its arcs by source and then by target.
    pub by_symbol: Vec<I>,
    /// Of each of the [`moves`](ArcMatrices::moves), where its symbol is missing.
    pub gaps: Vec<f64>,
}

impl ArcMatrices {
    /// Takes the arcs of each symbol, and the `moves` between states, whatever they emit.
    pub fn new(
        states: usize,
        start: impl IntoIterator<Item = (StateId, f64)>,
        by_symbol: Vec<Vec<Entry>>,
        moves: Matrix,
    ) -> Self {
        let start = Matrix::new(states, start.into_iter().map(|(to, prob)| (0, to.0, prob)));
        let (mut least, mut possible) = (1.0, 0);
        for arc in by_symbol.iter().flatten().filter(|arc| arc.score > f64::NEG_INFINITY) {
            (least, possible) = (arc.weight.min(least), possible + 1);
        }
        let least = start.arcs().iter().map(|arc| arc.weight).fold(least, f64::min);
        let mixes = least > MIXING_WEIGHT
            && possible == states.saturating_pow(2).saturating_mul(by_symbol.len());
        let underflow = if mixes { Underflow::Harmless } else { Underflow::LeastWeight(least) };

        let matrices = by_symbol.into_iter().map(|arcs| Matrix::of_entries(states, arcs));
        let (matrices, mut count_bounds) = (Vec::from_iter(matrices.chain([moves])), vec![states]);
        for (index, matrix) in matrices.iter().enumerate() {
            count_bounds.push(count_bounds[index] + matrix.arcs().len() + matrix.count_len());
        }
        Self { matrices, start, count_bounds, underflow }
    }

    /// The probabilities of moving between states, by source and then by target.
    pub fn moves(&self) -> &[Entry] {
        self.matrices[self.matrices.len() - 1].arcs()
    }

    /// [`Hmm::run`](super::Hmm::run).
    pub fn run(&self, symbols: &[SymbolId], job: &mut Job) -> Outcome {
        let steps = self;
        // A constant width unrolls the loops that take most of a small model's time.
        match self.start.width() {
            4 => dispatch!(job.level(), simd => job.run(&Walk::<_, 4> { simd, steps, symbols })),
            _ => dispatch!(job.level(), simd => job.run(&Walk::<_, 0> { simd, steps, symbols })),
        }
    }

    /// [`Trainable::count_len`](super::Trainable::count_len).
    pub fn count_len(&self) -> usize {
        self.count_bounds[self.matrices.len()]
    }

    /// [`Trainable::count`](super::Trainable::count). Each matrix has a count for each arc, used
    /// when the sum needs logarithms, then its own sums.
    pub fn count(&self, symbols: &[SymbolId], job: &mut Job, counts: &mut [f64]) -> Outcome {
        let level = job.level();
        dispatch!(level, simd => {
            let walk = Walk::<_, 0> { simd, steps: self, symbols };
            job.expectations(&walk, |flow| {
                let Some(position) = flow.column.checked_sub(1) else {
                    let starts = counts[..self.count_bounds[0]].iter_mut().zip(flow.states);
                    return starts.for_each(|(count, share)| *count += share);
                };
                let index = self.index(symbols[position]);
                let (matrix, counts) = (&self.matrices[index], &mut counts[self.count_bounds[index]..]);
                match flow.factors() {
                    Some((before, after)) => matrix.count(level, before, after, &mut counts[matrix.arcs().len()..]),
                    None => flow.count_arcs(&walk, counts),
                }
            })
        })
    }

    /// What `counts` say of each part.
    pub fn uses<'a>(&'a self, counts: &'a [f64]) -> Uses<'a, impl Iterator<Item = f64>> {
        let uses = self.matrices.iter().zip(&self.count_bounds).map(|(matrix, &first)| {
            let (direct, sums) = counts[first..].split_at(matrix.arcs().len());
            direct.iter().zip(matrix.expected(sums)).map(|(direct, summed)| direct + summed)
        });
        let mut by_symbol: Vec<_> = uses.collect();
        let gaps = by_symbol.pop().into_iter().flatten().collect();
        Uses { start: &counts[..self.count_bounds[0]], by_symbol, gaps }
    }

    /// The number of a symbol's matrix.
    #[inline(always)]
    fn index(&self, symbol: SymbolId) -> usize {
        symbol.index().min(self.matrices.len() - 1)
    }
}

/// The trellis of one string. `WIDTH` is that of a column, or 0 if it is known only at run time.
struct Walk<'a, S, const WIDTH: usize> {
    simd: S,
    steps: &'a ArcMatrices,
    symbols: &'a [SymbolId],
}

impl<S, const WIDTH: usize> Walk<'_, S, WIDTH> {
    #[inline(always)]
    fn matrix(&self, column: usize) -> &Matrix {
        match column.checked_sub(1) {
            Some(position) => &self.steps.matrices[self.steps.index(self.symbols[position])],
            None => &self.steps.start,
        }
    }

    #[inline(always)]
    fn fill_start(&self, column: &mut [f64], nothing: f64, value: impl Fn(&Entry) -> f64) {
        column.fill(nothing);
        self.steps.start.arcs().iter().for_each(|arc| column[arc.to as usize] = value(arc));
    }
}

impl<S: Simd, const WIDTH: usize> Trellis for Walk<'_, S, WIDTH> {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.symbols.len() + 1
    }

    #[inline(always)]
    fn width(&self, _column: usize) -> usize {
        if WIDTH > 0 { WIDTH } else { self.steps.start.width() }
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        self.matrix(column)
            .arcs()
            .iter()
            .for_each(|arc| visit(arc.from as usize, arc.to as usize, arc.score));
    }

    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        self.matrix(column)
            .arcs_into(to)
            .iter()
            .for_each(|arc| visit(arc.from as usize, arc.score));
    }

    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        match column {
            0 => self.fill_start(next, f64::NEG_INFINITY, |arc| arc.score),
            _ => self.matrix(column).step(self.simd.level(), Step::Best, 0, previous, next),
        }
        0.0
    }

    #[inline(always)]
    fn best_source(&self, column: usize, previous: &[f64], to: usize) -> usize {
        if column == 0 { 0 } else { self.matrix(column).best_source(self.simd, previous, to) }
    }

    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        match column {
            0 => self.fill_start(next, 0.0, |arc| arc.weight),
            _ => self.matrix(column).step(self.simd.level(), Step::Forward, 0, previous, next),
        }
        0.0
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        // Nothing needs the future of the source.
        if column > 0 {
            self.matrix(column).step(self.simd.level(), Step::Backward, 0, next, previous);
        }
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        self.steps.underflow
    }
}
