//! The model, and its inference.

use markov_core::handwritten::Symbols;
use markov_core::hmm::{ArcMatrices, Discrete, Emitter, Generative, Hmm, HmmError, Job, Outcome};
use markov_core::trellis::{BATCH, Derived};
use markov_core::{Alphabet, StateId, SymbolId};
use rand::Rng;

use crate::error::sparse_row;
use crate::likelihoods::Likelihoods;
use crate::{
    Categorical, Emissions, Gaussian, ModelError, Sampled, Scratch, Transitions, state_batch,
    state_trellis, transition_trellis,
};

/// A hidden chain and its emissions, best named as a [`StateHmm`] or a [`TransitionHmm`].
///
/// Its operations come from [`Hmm`], [`Discrete`], [`Generative`] and [`Trainable`](crate::Trainable).
#[derive(Clone, Debug, PartialEq)]
pub struct SeparateHmm<E, const ON_TRANSITIONS: bool> {
    pub(crate) transitions: Transitions,
    pub(crate) emissions: E,
    pub(crate) matrices: Derived<ArcMatrices>,
}

/// A model whose states emit, b(j, k): T observations pass through T states.
pub type StateHmm<E = Categorical> = SeparateHmm<E, false>;

/// A model whose transitions emit, b(i, j, k): T observations pass through T + 1 states.
pub type TransitionHmm<E = Categorical> = SeparateHmm<E, true>;

/// A model whose states emit symbols.
pub type CategoricalHmm = StateHmm<Categorical>;

/// A model whose states emit normally distributed vectors.
pub type GaussianHmm = StateHmm<Gaussian>;

impl<E: Emissions, const ON_TRANSITIONS: bool> SeparateHmm<E, ON_TRANSITIONS> {
    /// Joins a chain and emissions that have an emitter for each state or, where transitions emit,
    /// for each of [`Transitions::arcs`].
    ///
    /// # Errors
    ///
    /// The number of emitters is wrong, or an observation would hold nothing.
    pub fn new(transitions: Transitions, emissions: E) -> Result<Self, ModelError> {
        let (what, expected) = match ON_TRANSITIONS {
            true => ("rows of emissions, one for each transition", transitions.arcs().len()),
            false => ("rows of emissions, one for each state", transitions.states().len()),
        };
        ModelError::size(what, expected, emissions.emitters())?;
        if emissions.dimension() == 0 {
            return Err(ModelError::invalid("an observation", "must hold at least one item"));
        }
        Ok(Self::join(transitions, emissions))
    }

    pub(crate) fn join(transitions: Transitions, emissions: E) -> Self {
        Self { transitions, emissions, matrices: Derived::default() }
    }

    /// The hidden chain.
    pub fn transitions(&self) -> &Transitions {
        &self.transitions
    }

    /// The emissions.
    pub fn emissions(&self) -> &E {
        &self.emissions
    }

    fn emitter_of(arc: usize, to: StateId) -> usize {
        if ON_TRANSITIONS { arc } else { to.index() }
    }
}

impl<E: Emissions, const ON_TRANSITIONS: bool> Hmm for SeparateHmm<E, ON_TRANSITIONS> {
    type Observation = E::Observation;
    type Scratch = Scratch;

    fn states(&self) -> &Alphabet<StateId> {
        self.transitions.states()
    }

    fn emitter(&self) -> Emitter {
        if ON_TRANSITIONS { Emitter::Arcs } else { Emitter::States }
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
        if let Some((matrices, _, symbols)) = self.as_arcs(observations) {
            return matrices.run(symbols, job);
        }
        let run = if ON_TRANSITIONS { transition_trellis::run } else { state_trellis::run };
        Likelihoods::lend(
            &self.emissions,
            observations,
            job.level(),
            &scratch.blocks,
            |likelihoods| run(&self.transitions, likelihoods, job),
        )
    }

    fn run_batch(&self, sequences: &[&[E::Observation]], job: &mut Job) {
        if ON_TRANSITIONS || !self.transitions.mixes {
            return;
        }
        let (mut symbols, mut table) = ([&[][..]; BATCH], None);
        for (symbols, sequence) in symbols.iter_mut().zip(sequences) {
            let Some((emissions, sequence)) = self.emissions.as_categorical(sequence) else {
                return;
            };
            (*symbols, table) = (sequence, emissions.table());
        }
        if let Some(table) = table {
            state_batch::run(&self.transitions, table, symbols, job);
        }
    }
}

impl<const ON_TRANSITIONS: bool> Discrete for SeparateHmm<Categorical, ON_TRANSITIONS> {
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
        let start =
            (ON_TRANSITIONS && from.is_none()).then(|| sparse_row(self.transitions.start()));
        let moves = self.transitions.moves(from.or(start.as_deref()));
        let mut moves: Vec<_> =
            moves.map(|(arc, to, weight)| (Self::emitter_of(arc, to), to, weight)).collect();
        // Moves that share an emitter are summed first, so that its row is read once.
        moves.sort_by_key(|&(emitter, ..)| emitter);
        for moves in moves.chunk_by(|a, b| a.0 == b.0) {
            let ((emitter, to, _), weight) =
                (moves[0], moves.iter().map(|part| part.2).sum::<f64>());
            self.emissions.row(emitter).for_each(|(symbol, prob)| visit(symbol, to, weight * prob));
        }
    }
}

impl<E: Sampled, const ON_TRANSITIONS: bool> Generative for SeparateHmm<E, ON_TRANSITIONS> {
    fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
        emitted: &mut Vec<E::Observation>,
    ) -> Option<StateId> {
        let (arc, to) = self.transitions.draw(from, rng)?;
        if from.is_some() || !ON_TRANSITIONS {
            self.emissions.draw(Self::emitter_of(arc, to), rng, emitted);
        }
        Some(to)
    }

    fn end(&self) -> Option<E::Observation> {
        self.emissions.end()
    }
}
