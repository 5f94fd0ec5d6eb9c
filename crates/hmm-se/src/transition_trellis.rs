//! The trellis of a model whose transitions emit anything but symbols: each arc has a likelihood
//! of its own at each position.

use markov_core::hmm::{Job, Outcome};
use markov_core::trellis::{Dense, Trellis};

use crate::Transitions;
use crate::likelihoods::{Likelihoods, add};

/// Its arcs come in the order of [`Transitions::arcs`], none left out.
struct TransitionTrellis<'a> {
    transitions: &'a Transitions,
    likelihoods: &'a Likelihoods<'a>,
}

pub(crate) fn run(transitions: &Transitions, likelihoods: &Likelihoods, job: &mut Job) -> Outcome {
    job.run(&TransitionTrellis { transitions, likelihoods })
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
    let (trellis, [starts, arcs, _]) =
        (TransitionTrellis { transitions, likelihoods }, transitions.split_counts(counts));
    job.expectations(&trellis, |flow| {
        let Some(position) = flow.column.checked_sub(1) else { return add(starts, flow.states) };
        shares.clear();
        flow.arcs(&trellis, |_, _, prob| shares.push(prob));
        shares.resize(trellis.stride(), 0.0);
        add(arcs, shares);
        emit(position, shares);
    })
}

impl TransitionTrellis<'_> {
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
}
