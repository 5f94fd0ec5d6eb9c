//! Hidden Markov models whose states emit.

use markov_core::handwritten::Symbols;
use markov_core::hmm::{
    Discrete, Emitter, FitOptions, Frozen, Generative, Hmm, HmmError, Job, Outcome, Sequence,
    Trainable,
};
use markov_core::trellis::BATCH;
use markov_core::{Alphabet, Generator, StateId, SymbolId};
use rand::Rng;

use crate::likelihoods::{Likelihoods, add};
use crate::{
    Categorical, Emissions, Estimable, Gaussian, ModelError, Sampled, Scratch, Transitions,
    state_batch, state_trellis,
};

/// A model whose states emit, b(j, k): T observations pass through T states.
///
/// Its operations come from [`Hmm`], [`Discrete`], [`Generative`] and [`Trainable`].
#[derive(Clone, Debug, PartialEq)]
pub struct StateHmm<E = Categorical> {
    transitions: Transitions,
    emissions: E,
}

/// A model whose states emit symbols.
pub type CategoricalHmm = StateHmm<Categorical>;

/// A model whose states emit normally distributed vectors.
pub type GaussianHmm = StateHmm<Gaussian>;

impl<E: Emissions> StateHmm<E> {
    /// Joins a chain and emissions that have an emitter for each of its states.
    ///
    /// # Errors
    ///
    /// The numbers of states and emitters differ.
    pub fn new(transitions: Transitions, emissions: E) -> Result<Self, ModelError> {
        ModelError::emitters(
            "rows of emissions, one for each state",
            transitions.states().len(),
            &emissions,
        )?;
        Ok(Self { transitions, emissions })
    }

    /// The hidden chain.
    pub fn transitions(&self) -> &Transitions {
        &self.transitions
    }

    /// The emissions, by state.
    pub fn emissions(&self) -> &E {
        &self.emissions
    }

    /// Where the emissions' counts start.
    fn chain_count_len(&self) -> usize {
        self.transitions.count_len() + self.transitions.matrix.count_len()
    }
}

impl<E: Emissions> Hmm for StateHmm<E> {
    type Observation = E::Observation;
    type Scratch = Scratch;

    fn states(&self) -> &Alphabet<StateId> {
        self.transitions.states()
    }

    fn emitter(&self) -> Emitter {
        Emitter::States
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
            |likelihoods| state_trellis::run(&self.transitions, likelihoods, job),
        )
    }

    fn run_batch(&self, sequences: &[&[E::Observation]], job: &mut Job) {
        let mut symbols = [&[][..]; BATCH];
        let mut table = None;
        for (symbols, sequence) in symbols.iter_mut().zip(sequences) {
            let Some((emissions, sequence)) = self.emissions.as_categorical(sequence) else {
                return;
            };
            (*symbols, table) = (sequence, emissions.table.as_ref());
        }
        if let Some(table) = table.filter(|_| self.transitions.mixes) {
            state_batch::run(&self.transitions, table, symbols, job);
        }
    }
}

impl Discrete for CategoricalHmm {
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
        let mut moves: Vec<_> =
            self.transitions.moves(from).map(|(_, to, weight)| (to, weight)).collect();
        moves.sort_by_key(|&(to, _)| to);
        for moves in moves.chunk_by(|a, b| a.0 == b.0) {
            let (to, weight) = (moves[0].0, moves.iter().map(|part| part.1).sum::<f64>());
            self.emissions
                .row(to.index())
                .for_each(|(symbol, prob)| visit(symbol, to, weight * prob));
        }
    }
}

impl<E: Sampled> Generative for StateHmm<E> {
    fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
        emitted: &mut Vec<E::Observation>,
    ) -> Option<StateId> {
        let (_, to) = self.transitions.draw(from, rng)?;
        self.emissions.draw(to.index(), rng, emitted);
        Some(to)
    }

    fn end(&self) -> Option<E::Observation> {
        self.emissions.end()
    }
}

impl<E: Estimable> Trainable for StateHmm<E> {
    fn count_len(&self) -> usize {
        self.chain_count_len() + self.emissions.count_len()
    }

    fn count(
        &self,
        observations: &[E::Observation],
        scratch: &mut Scratch,
        job: &mut Job,
        counts: &mut [f64],
    ) -> Outcome {
        let (level, width) = (job.level(), self.transitions.matrix.width());
        let (chain, emitted) = counts.split_at_mut(self.chain_count_len());
        let total = Likelihoods::lend(
            &self.emissions,
            observations,
            level,
            &scratch.block,
            |likelihoods| {
                state_trellis::count(&self.transitions, likelihoods, job, &mut scratch.rows, chain)
            },
        )?;
        self.emissions.count(level, observations, width, job.posteriors(), emitted);
        Ok(total)
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        let (chain, emitted) = counts.split_at(self.chain_count_len());
        let (chain, sums) = chain.split_at(self.transitions.count_len());
        let (matrix, mut chain) = (&self.transitions.matrix, chain.to_vec());
        add(&mut chain[matrix.width()..], &matrix.expected(sums).collect::<Vec<_>>());
        let emissions = match options.frozen.emissions {
            true => self.emissions.clone(),
            false => self.emissions.reestimate(emitted, options),
        };
        Self { transitions: self.transitions.reestimate(&chain, options), emissions }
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
