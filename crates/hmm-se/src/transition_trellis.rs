//! The trellis of a model whose transitions emit: each arc has a likelihood of its own.

use fearless_simd::Level;
use markov_core::hmm::{Job, Outcome};
use markov_core::trellis::{Dense, Step, Trellis, Underflow, plain};

use crate::Transitions;
use crate::likelihoods::{Likelihoods, add};
use crate::transition_steps::Complete;

/// Its arcs come in the order of [`Transitions::arcs`], none left out.
struct TransitionTrellis<'a> {
    transitions: &'a Transitions,
    likelihoods: &'a Likelihoods<'a>,
    complete: Option<Complete<'a>>,
}

pub(crate) fn run(transitions: &Transitions, likelihoods: &Likelihoods, job: &mut Job) -> Outcome {
    job.run(&TransitionTrellis::new(job.level(), transitions, likelihoods))
}

/// Adds to the transitions' `counts`, and shows `emit` each position's padded row over the arcs.
pub(crate) fn count(
    transitions: &Transitions,
    likelihoods: &Likelihoods,
    job: &mut Job,
    shares: &mut Vec<f64>,
    counts: &mut [f64],
    emit: &mut dyn FnMut(usize, &[f64]),
) -> Outcome {
    let (trellis, [starts, arcs, _]) = (
        TransitionTrellis::new(job.level(), transitions, likelihoods),
        transitions.split_counts(counts),
    );
    job.expectations(&trellis, |flow| {
        let Some(position) = flow.column.checked_sub(1) else { return add(starts, flow.states) };
        shares.clear();
        flow.arcs(&trellis, |_, _, prob| shares.push(prob));
        shares.resize(trellis.stride(), 0.0);
        add(arcs, shares);
        emit(position, shares);
    })
}

impl<'a> TransitionTrellis<'a> {
    fn new(level: Level, transitions: &'a Transitions, likelihoods: &'a Likelihoods<'a>) -> Self {
        Self { transitions, likelihoods, complete: Complete::new(level, transitions) }
    }

    /// Takes a step with vector instructions if it can, and gives the shift.
    #[inline]
    fn vector_step(
        &self,
        kind: Step,
        column: usize,
        input: &[f64],
        output: &mut [f64],
    ) -> Option<f64> {
        let (complete, position) = (self.complete?, column.checked_sub(1)?);
        let (emissions, shift) = self.likelihoods.row(position, self.stride(), kind == Step::Best);
        complete.step(kind, &emissions, input, output);
        Some(if kind == Step::Best { 0.0 } else { shift })
    }

    /// The padded length of a row over the arcs.
    fn stride(&self) -> usize {
        Dense::<f64>::stride(self.transitions.arcs().len())
    }
}

impl Trellis for TransitionTrellis<'_> {
    type Score = f64;

    fn columns(&self) -> usize {
        self.likelihoods.positions + 1
    }

    fn width(&self, _: usize) -> usize {
        self.transitions.matrix.width()
    }

    #[inline]
    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        let Some(position) = column.checked_sub(1) else {
            let starts = self.transitions.start_scores.iter().enumerate();
            return starts.for_each(|(to, &score)| visit(0, to, score));
        };
        let emissions = self.likelihoods.scores(position, self.stride());
        for (arc, emission) in self.transitions.matrix.arcs().iter().zip(&*emissions) {
            visit(arc.from as usize, arc.to as usize, arc.score + emission);
        }
    }

    #[inline]
    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        let Some(position) = column.checked_sub(1) else {
            return visit(0, self.transitions.start_scores[to]);
        };
        let (emissions, states) =
            (self.likelihoods.scores(position, self.stride()), self.transitions.states().len());
        let arcs = self.transitions.matrix.arcs();
        // Where all transitions are there, those into one state lie a row apart.
        let (first, step) = if arcs.len() == states * states { (to, states) } else { (0, 1) };
        for place in
            (first..arcs.len()).step_by(step).filter(|&place| arcs[place].to as usize == to)
        {
            visit(arcs[place].from as usize, arcs[place].score + emissions[place]);
        }
    }

    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        self.vector_step(Step::Best, column, previous, next)
            .unwrap_or_else(|| plain::best_step(self, column, previous, next))
    }

    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        self.vector_step(Step::Forward, column, previous, next)
            .unwrap_or_else(|| plain::forward_step(self, column, previous, next))
    }

    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        if self.vector_step(Step::Backward, column, next, previous).is_none() {
            plain::backward_step(self, column, next, previous);
        }
    }

    #[inline]
    fn weights(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) -> f64 {
        let Some(position) = column.checked_sub(1) else {
            let starts = self.transitions.start_weights.iter().enumerate();
            starts.for_each(|(to, &weight)| visit(0, to, weight));
            return 0.0;
        };
        let (emissions, shift) = self.likelihoods.weights(position, self.stride());
        for (arc, emission) in self.transitions.matrix.arcs().iter().zip(&*emissions) {
            visit(arc.from as usize, arc.to as usize, arc.weight * emission);
        }
        shift
    }

    fn underflow(&self) -> Underflow {
        Underflow::LeastWeight(self.transitions.least * self.likelihoods.least)
    }
}
