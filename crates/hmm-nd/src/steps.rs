//! The arcs regrouped for inference: a matrix for each thing that a position can hold.

use fearless_simd::Simd;
use markov_core::SymbolId;
use markov_core::trellis::{Entry, Matrix, Trellis, Underflow};

use crate::Nondeterministic;

/// Where every arc exists and none is lighter than this, no vanished state can matter again.
const MIXING_WEIGHT: f64 = 1e-70;

#[derive(Clone, Debug)]
pub(crate) struct Steps {
    /// One for each symbol, then the one for a missing symbol.
    pub(crate) matrices: Vec<Matrix>,
    /// The start states, as arcs from the trellis's source.
    start: Matrix,
    /// Where each matrix's counts begin, after those of the start states; then where they end.
    pub(crate) count_bounds: Vec<usize>,
    underflow: Underflow,
}

impl Steps {
    pub(crate) fn new(model: &Nondeterministic) -> Self {
        let (states, gap) = (model.states().len(), model.symbols().len());
        let (mut groups, mut sums) = (vec![Vec::new(); gap + 1], vec![0.0_f64; states]);
        for arcs in model.arcs().chunk_by(|a, b| a.from == b.from) {
            for arc in arcs {
                groups[arc.symbol.index()].push((arc.from.0, arc.to.0, arc.prob));
                sums[arc.to.index()] += arc.prob;
            }
            let moves = arcs.iter().map(|arc| (arc, std::mem::take(&mut sums[arc.to.index()])));
            groups[gap].extend(
                moves
                    .filter(|&(_, sum)| sum > 0.0)
                    .map(|(arc, sum)| (arc.from.0, arc.to.0, sum.min(1.0))),
            );
        }
        let matrices: Vec<_> = groups.into_iter().map(|arcs| Matrix::new(states, arcs)).collect();
        let start = Matrix::new(states, model.start().iter().map(|&(to, prob)| (0, to.0, prob)));

        let mut count_bounds = vec![model.start().len()];
        for (index, matrix) in matrices.iter().enumerate() {
            count_bounds.push(count_bounds[index] + matrix.arcs().len() + matrix.count_len());
        }
        let starts = model.start().iter().map(|&(_, prob)| prob);
        let least = model.arcs().iter().map(|arc| arc.prob).chain(starts).fold(1.0, f64::min);
        let mixes = least > MIXING_WEIGHT
            && model.arcs().len() == states.saturating_pow(2).saturating_mul(gap);
        let underflow = if mixes { Underflow::Harmless } else { Underflow::LeastWeight(least) };
        Self { matrices, start, count_bounds, underflow }
    }

    /// The number of a symbol's matrix.
    #[inline(always)]
    pub(crate) fn index(&self, symbol: SymbolId) -> usize {
        symbol.index().min(self.matrices.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn width(&self) -> usize {
        self.start.width()
    }
}

/// The trellis of one string. `WIDTH` is that of a column, or 0 if it is known only at run time.
pub(crate) struct Walk<'a, S, const WIDTH: usize> {
    pub(crate) simd: S,
    pub(crate) steps: &'a Steps,
    pub(crate) symbols: &'a [SymbolId],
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
        if WIDTH > 0 { WIDTH } else { self.steps.width() }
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
            _ => self.matrix(column).best(self.simd, previous, next),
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
            _ => self.matrix(column).forward(self.simd, previous, next),
        }
        0.0
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        // Nothing needs the future of the source.
        if column > 0 {
            self.matrix(column).backward(self.simd, next, previous);
        }
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        self.steps.underflow
    }
}
