//! The trellis of a model whose states emit: a step is a matrix product, then an emission.

use fearless_simd::dispatch;
use markov_core::hmm::{Job, Outcome};
use markov_core::trellis::{Step, Trellis, Underflow};

use crate::Transitions;
use crate::likelihoods::{Likelihoods, add, multiply};
use crate::steps::{Steps, Wide, with_steps, with_unrolled};

/// Arcs are counted for this many columns at once, as a matrix product.
const COUNTED_COLUMNS: usize = 64;

struct StateTrellis<'a, K> {
    steps: K,
    transitions: &'a Transitions,
    likelihoods: Likelihoods<'a>,
    underflow: Underflow,
}

pub(crate) fn run(transitions: &Transitions, likelihoods: &Likelihoods, job: &mut Job) -> Outcome {
    let (level, matrix) = (job.level(), &transitions.matrix);
    let common = with_unrolled!(level, matrix, steps => {
        job.run_common(&StateTrellis::new(steps, transitions, likelihoods))
    });
    common.flatten().unwrap_or_else(|| {
        dispatch!(level, simd => job.run(&StateTrellis::new(Wide(simd, matrix), transitions, likelihoods)))
    })
}

/// Adds to the transitions' `counts`.
pub(crate) fn count(
    transitions: &Transitions,
    likelihoods: &Likelihoods,
    job: &mut Job,
    [befores, afters]: &mut [Vec<f64>; 2],
    counts: &mut [f64],
) -> Outcome {
    let (matrix, level) = (&transitions.matrix, job.level());
    let [starts, arcs, sums] = transitions.split_counts(counts);
    let full = if matrix.is_dense() { COUNTED_COLUMNS * matrix.width() } else { 0 };
    let outcome = with_steps!(level, matrix, steps => {
        let trellis = StateTrellis::new(steps, transitions, likelihoods);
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
            None => flow.count_arcs(&trellis, arcs),
        })
    });
    matrix.count(level, befores, afters, sums);
    befores.clear();
    afters.clear();
    outcome
}

impl<'a, K: Steps> StateTrellis<'a, K> {
    #[inline(always)]
    fn new(steps: K, transitions: &'a Transitions, &likelihoods: &Likelihoods<'a>) -> Self {
        let least = Underflow::LeastWeight(transitions.least * likelihoods.least);
        let underflow = if transitions.mixes { Underflow::Harmless } else { least };
        Self { steps, transitions, likelihoods, underflow }
    }
}

impl<K: Steps> Trellis for StateTrellis<'_, K> {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.likelihoods.positions
    }

    #[inline(always)]
    fn width(&self, _: usize) -> usize {
        self.steps.width()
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
            _ => self.steps.step(Step::Best, column, previous, next),
        }
        add(next, &self.likelihoods.scores(column, next.len()));
        0.0
    }

    #[inline(always)]
    fn best_source(&self, _: usize, previous: &[f64], to: usize) -> usize {
        self.steps.best_source(previous, to)
    }

    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        match column {
            0 => next.copy_from_slice(&self.transitions.start_weights),
            _ => self.steps.step(Step::Forward, column, previous, next),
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
            self.steps.step(Step::Backward, column, next, previous);
        }
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        self.underflow
    }
}
