//! A model of any form does what its form does.

use markov_core::handwritten::Symbols;
use markov_core::hmm::{
    Discrete, Emitter, FitOptions, Frozen, Generative, Hmm, HmmError, Job, Outcome, Sequence,
    Trainable,
};
use markov_core::{Alphabet, Generator, StateId, SymbolId};
use rand::Rng;

use crate::Model;
use crate::model::any_form;

impl Hmm for Model {
    type Observation = SymbolId;
    type Scratch = hmm_se::Scratch;

    fn states(&self) -> &Alphabet<StateId> {
        any_form!(self, model => model.states())
    }

    fn emitter(&self) -> Emitter {
        any_form!(self, model => model.emitter())
    }

    fn check(&self, symbols: &[SymbolId]) -> Result<(), HmmError> {
        any_form!(self, model => model.check(symbols))
    }

    fn run_batch(&self, sequences: &[&[SymbolId]], job: &mut Job) {
        any_form!(self, model => model.run_batch(sequences, job));
    }

    fn run(&self, symbols: &[SymbolId], scratch: &mut Self::Scratch, job: &mut Job) -> Outcome {
        match self {
            Self::Nondeterministic(model) => model.run(symbols, &mut (), job),
            Self::StateEmissions(model) => model.run(symbols, scratch, job),
            Self::TransitionEmissions(model) => model.run(symbols, scratch, job),
        }
    }
}

impl Discrete for Model {
    #[inline]
    fn symbols(&self) -> &Symbols {
        any_form!(self, model => model.symbols())
    }

    fn is_end(&self, state: StateId) -> bool {
        any_form!(self, model => model.is_end(state))
    }

    fn successors(
        &self,
        from: Option<&[(StateId, f64)]>,
        visit: impl FnMut(SymbolId, StateId, f64),
    ) {
        any_form!(self, model => model.successors(from, visit));
    }
}

impl Generative for Model {
    fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
        emitted: &mut Vec<SymbolId>,
    ) -> Option<StateId> {
        any_form!(self, model => model.draw(from, rng, emitted))
    }

    fn end(&self) -> Option<SymbolId> {
        any_form!(self, model => model.end())
    }
}

impl Trainable for Model {
    fn count_len(&self) -> usize {
        any_form!(self, model => model.count_len())
    }

    fn count(
        &self,
        symbols: &[SymbolId],
        scratch: &mut Self::Scratch,
        job: &mut Job,
        counts: &mut [f64],
    ) -> Outcome {
        match self {
            Self::Nondeterministic(model) => model.count(symbols, &mut (), job, counts),
            Self::StateEmissions(model) => model.count(symbols, scratch, job, counts),
            Self::TransitionEmissions(model) => model.count(symbols, scratch, job, counts),
        }
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        any_form!(self, model => model.reestimate(counts, options).into())
    }

    fn randomized(&self, data: &[Sequence<SymbolId>], frozen: Frozen, rng: &mut Generator) -> Self {
        any_form!(self, model => model.randomized(data, frozen, rng).into())
    }

    fn has_twins(&self) -> bool {
        any_form!(self, model => model.has_twins())
    }

    fn free_parameters(&self, frozen: Frozen) -> usize {
        any_form!(self, model => model.free_parameters(frozen))
    }
}
