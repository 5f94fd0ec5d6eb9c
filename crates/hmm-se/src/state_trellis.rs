//! The trellis of a model whose states emit: a step is a matrix product, then an emission.

use fearless_simd::{Simd, dispatch};
use markov_core::hmm::{Job, Outcome};
use markov_core::trellis::{Trellis, Underflow};

use crate::Transitions;
use crate::likelihoods::{Likelihoods, add, multiply};

/// Arcs are counted for this many columns at once, as a matrix product.
const COUNTED_COLUMNS: usize = 64;

/// `WIDTH` is the width of a column, or 0 if that is known only at run time. A constant width
/// unrolls every loop of the algorithms, which is most of the time of a small model.
struct StateTrellis<'a, S, const WIDTH: usize> {
    simd: S,
    transitions: &'a Transitions,
    likelihoods: Likelihoods<'a>,
    underflow: Underflow,
}

/// Evaluates `$body` with `$trellis` bound to the trellis that suits the processor and the model.
macro_rules! with_trellis {
    ($job:expr, $transitions:expr, $likelihoods:expr, $trellis:ident => $body:expr) => {
        with_trellis!($job, $transitions, $likelihoods, $trellis => $body, [4, 8, 16])
    };
    ($job:expr, $transitions:expr, $likelihoods:expr, $trellis:ident => $body:expr, [$($width:literal),*]) => {
        match $transitions.matrix.width() {
            $($width => with_trellis!($job, $transitions, $likelihoods, $trellis => $body, $width),)*
            _ => with_trellis!($job, $transitions, $likelihoods, $trellis => $body, 0),
        }
    };
    ($job:expr, $transitions:expr, $likelihoods:expr, $trellis:ident => $body:expr, $width:literal) => {
        dispatch!($job.level(), simd => {
            let $trellis = StateTrellis::<_, $width>::new(simd, $transitions, $likelihoods);
            $body
        })
    };
}

pub(crate) fn run(transitions: &Transitions, likelihoods: &Likelihoods, job: &mut Job) -> Outcome {
    with_trellis!(job, transitions, likelihoods, trellis => job.run(&trellis))
}

/// Adds to `counts`: those that [`Transitions`] takes, then the sums that its matrix keeps.
pub(crate) fn count(
    transitions: &Transitions,
    likelihoods: &Likelihoods,
    job: &mut Job,
    [befores, afters]: &mut [Vec<f64>; 2],
    counts: &mut [f64],
) -> Outcome {
    let (matrix, level) = (&transitions.matrix, job.level());
    let (counts, sums) = counts.split_at_mut(transitions.count_len());
    let (starts, arcs) = counts.split_at_mut(matrix.width());
    let full = if matrix.is_dense() { COUNTED_COLUMNS * matrix.width() } else { 0 };
    let outcome = with_trellis!(job, transitions, likelihoods, trellis => {
        job.expectations(&trellis, #[inline(always)] |flow| match flow.factors() {
            _ if flow.column == 0 => add(starts, flow.states),
            Some((before, after)) => {
                befores.extend_from_slice(before);
                afters.extend_from_slice(after);
                if afters.len() >= full {
                    matrix.count(level, befores, afters, sums);
                    befores.clear();
                    afters.clear();
                }
            }
            None => {
                let mut counts = arcs.iter_mut();
                flow.arcs(&trellis, |_, _, prob| counts.next().into_iter().for_each(|count| *count += prob));
            }
        })
    });
    matrix.count(level, befores, afters, sums);
    befores.clear();
    afters.clear();
    outcome
}

impl<'a, S: Simd, const WIDTH: usize> StateTrellis<'a, S, WIDTH> {
    #[inline(always)]
    fn new(simd: S, transitions: &'a Transitions, &likelihoods: &Likelihoods<'a>) -> Self {
        let least = Underflow::LeastWeight(transitions.least * likelihoods.least);
        let underflow = if transitions.mixes { Underflow::Harmless } else { least };
        Self { simd, transitions, likelihoods, underflow }
    }
}

impl<S: Simd, const WIDTH: usize> Trellis for StateTrellis<'_, S, WIDTH> {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.likelihoods.positions
    }

    #[inline(always)]
    fn width(&self, _: usize) -> usize {
        if WIDTH > 0 { WIDTH } else { self.transitions.matrix.width() }
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        let emissions = &*self.likelihoods.scores(column, self.width(column));
        if column == 0 {
            let starts = self.transitions.start_scores.iter().zip(emissions).enumerate();
            return starts.for_each(|(to, (start, emission))| visit(0, to, start + emission));
        }
        for arc in self.transitions.matrix.arcs() {
            visit(arc.from as usize, arc.to as usize, arc.score + emissions[arc.to as usize]);
        }
    }

    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        let emission = self.likelihoods.scores(column, self.width(column))[to];
        if column == 0 {
            return visit(0, self.transitions.start_scores[to] + emission);
        }
        let arcs = self.transitions.matrix.arcs_into(to);
        arcs.iter().for_each(|arc| visit(arc.from as usize, arc.score + emission));
    }

    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        match column {
            0 => next.copy_from_slice(&self.transitions.start_scores),
            _ => self.transitions.matrix.best(self.simd, previous, next),
        }
        add(next, &self.likelihoods.scores(column, next.len()));
        0.0
    }

    #[inline(always)]
    fn best_source(&self, _: usize, previous: &[f64], to: usize) -> usize {
        self.transitions.matrix.best_source(self.simd, previous, to)
    }

    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        match column {
            0 => next.copy_from_slice(&self.transitions.start_weights),
            _ => self.transitions.matrix.forward(self.simd, previous, next),
        }
        let (emissions, shift) = self.likelihoods.weights(column, next.len());
        multiply(next, &emissions);
        shift
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        // Nothing needs the future of the source.
        if column > 0 {
            multiply(next, &self.likelihoods.weights(column, next.len()).0);
            self.transitions.matrix.backward(self.simd, next, previous);
        }
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        self.underflow
    }
}
