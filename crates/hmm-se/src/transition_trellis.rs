//! The trellis of a model whose transitions emit: each arc has a likelihood of its own.

use markov_core::hmm::{Job, Outcome};
use markov_core::trellis::{Dense, Trellis, Underflow};

use crate::Transitions;
use crate::likelihoods::Likelihoods;

/// Its arcs come in the order of [`Transitions::arcs`], none left out.
pub(crate) struct TransitionTrellis<'a> {
    pub(crate) transitions: &'a Transitions,
    pub(crate) likelihoods: &'a Likelihoods<'a>,
}

impl TransitionTrellis<'_> {
    pub(crate) fn run(&self, job: &mut Job) -> Outcome {
        job.run(self)
    }

    /// The padded length of a row over the arcs.
    pub(crate) fn stride(&self) -> usize {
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
