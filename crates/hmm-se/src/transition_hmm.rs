//! Hidden Markov models whose transitions emit.

use markov_core::handwritten::Symbols;
use markov_core::hmm::{
    Discrete, Emitter, FitOptions, Frozen, Generative, Hmm, HmmError, Job, Outcome, Sequence,
    Trainable,
};
use markov_core::{Alphabet, Generator, StateId, SymbolId};
use rand::Rng;

use crate::likelihoods::{Likelihoods, add};
use crate::transition_trellis::TransitionTrellis;
use crate::{Categorical, Emissions, Estimable, ModelError, Sampled, Scratch, Transitions};

/// A model whose transitions emit, b(i, j, k): T observations pass through T + 1 states.
///
/// Its operations come from [`Hmm`], [`Discrete`], [`Generative`] and [`Trainable`].
#[derive(Clone, Debug, PartialEq)]
pub struct TransitionHmm<E = Categorical> {
    transitions: Transitions,
    emissions: E,
}

impl<E: Emissions> TransitionHmm<E> {
    /// Joins a chain and emissions that have an emitter for each of [`Transitions::arcs`].
    ///
    /// # Errors
    ///
    /// The numbers of transitions and emitters differ.
    pub fn new(transitions: Transitions, emissions: E) -> Result<Self, ModelError> {
        ModelError::emitters(
            "rows of emissions, one for each transition",
            transitions.arcs().len(),
            &emissions,
        )?;
        Ok(Self { transitions, emissions })
    }

    /// The hidden chain.
    pub fn transitions(&self) -> &Transitions {
        &self.transitions
    }

    /// The emissions, in the order of [`Transitions::arcs`].
    pub fn emissions(&self) -> &E {
        &self.emissions
    }
}

impl<E: Emissions> Hmm for TransitionHmm<E> {
    type Observation = E::Observation;
    type Scratch = Scratch;

    fn states(&self) -> &Alphabet<StateId> {
        self.transitions.states()
    }

    fn emitter(&self) -> Emitter {
        Emitter::Arcs
    }

    fn dimension(&self) -> usize {
        self.emissions.dimension()
    }

    fn check(&self, observations: &[E::Observation]) -> Result<(), HmmError> {
        self.emissions.check(observations)
    }

    fn run(
        &self,
        observations: &[E::Observation],
        scratch: &mut Scratch,
        job: &mut Job,
    ) -> Outcome {
        Likelihoods::lend(
            &self.emissions,
            observations,
            job.level(),
            &scratch.block,
            |likelihoods| {
                TransitionTrellis { transitions: &self.transitions, likelihoods }.run(job)
            },
        )
    }
}

impl Discrete for TransitionHmm {
    fn symbols(&self) -> &Symbols {
        self.emissions.symbols()
    }

    fn is_end(&self, state: StateId) -> bool {
        self.transitions.row(state).next().is_none()
    }

    fn successors(
        &self,
        from: Option<&[(StateId, f64)]>,
        mut visit: impl FnMut(SymbolId, StateId, f64),
    ) {
        let start = from.is_none().then(|| crate::error::sparse_row(self.transitions.start()));
        for (arc, to, weight) in self.transitions.moves(from.or(start.as_deref())) {
            self.emissions.row(arc).for_each(|(symbol, prob)| visit(symbol, to, weight * prob));
        }
    }
}

impl<E: Sampled> Generative for TransitionHmm<E> {
    fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
        emitted: &mut Vec<E::Observation>,
    ) -> Option<StateId> {
        let (arc, to) = self.transitions.draw(from, rng)?;
        if from.is_some() {
            self.emissions.draw(arc, rng, emitted);
        }
        Some(to)
    }

    fn end(&self) -> Option<E::Observation> {
        self.emissions.end()
    }
}

impl<E: Estimable> Trainable for TransitionHmm<E> {
    fn count_len(&self) -> usize {
        self.transitions.count_len() + self.emissions.count_len()
    }

    fn count(
        &self,
        observations: &[E::Observation],
        scratch: &mut Scratch,
        job: &mut Job,
        counts: &mut [f64],
    ) -> Outcome {
        let (level, dimension, shares) = (job.level(), self.dimension(), &mut scratch.rows[0]);
        let (chain, emitted) = counts.split_at_mut(self.transitions.count_len());
        let (starts, arcs) = chain.split_at_mut(self.transitions.matrix.width());
        Likelihoods::lend(&self.emissions, observations, level, &scratch.block, |likelihoods| {
            let trellis = TransitionTrellis { transitions: &self.transitions, likelihoods };
            job.expectations(&trellis, |flow| {
                let Some(position) = flow.column.checked_sub(1) else {
                    return add(starts, flow.states);
                };
                shares.clear();
                flow.arcs(&trellis, |_, _, prob| shares.push(prob));
                shares.resize(trellis.stride(), 0.0);
                add(arcs, shares);
                let observation = &observations[position * dimension..][..dimension];
                self.emissions.count(level, observation, shares.len(), shares, emitted);
            })
        })
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        let (chain, emitted) = counts.split_at(self.transitions.count_len());
        let emissions = match options.frozen.emissions {
            true => self.emissions.clone(),
            false => self.emissions.reestimate(emitted, options),
        };
        Self { transitions: self.transitions.reestimate(chain, options), emissions }
    }

    fn randomized(
        &self,
        data: &[Sequence<E::Observation>],
        frozen: Frozen,
        rng: &mut Generator,
    ) -> Self {
        let emissions = if frozen.emissions {
            self.emissions.clone()
        } else {
            self.emissions.randomized(data, rng)
        };
        Self { transitions: self.transitions.randomized(frozen, rng), emissions }
    }

    fn has_twins(&self) -> bool {
        self.emissions.has_twins()
    }

    fn free_parameters(&self, frozen: Frozen) -> usize {
        let emitted = if frozen.emissions { 0 } else { self.emissions.free_parameters() };
        self.transitions.free_parameters(frozen) + emitted
    }
}
