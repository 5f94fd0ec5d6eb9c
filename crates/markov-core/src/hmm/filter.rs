//! Following a sequence as it arrives.

use fearless_simd::Level;

use super::job::Task;
use super::worker::{Room, columns};
use super::{Discrete, Hmm, HmmError, Sequence};
use crate::trellis::Belief;
use crate::{LogProb, StateId};

/// Observations go to the trellis in blocks of this many, so that memory stays small.
const BLOCK: usize = 4096;

/// What the observations so far say about the present state, in constant memory.
pub struct Filter<'m, M: Hmm> {
    model: &'m M,
    room: Room<M>,
    belief: Belief,
    block: Vec<M::Observation>,
    shares: Vec<f64>,
    log_prob: LogProb,
    seen: usize,
}

impl<'m, M: Hmm> Filter<'m, M> {
    /// A filter that has seen nothing.
    pub fn new(model: &'m M) -> Self {
        let (room, belief) = (Room::new(Level::new()), Belief::new());
        let (block, shares) = Default::default();
        let mut filter =
            Self { model, room, belief, block, shares, log_prob: LogProb::CERTAIN, seen: 0 };
        // Column 0 with nothing observed holds the start probabilities, in every form.
        let unobserved = (1 - model.emitter().silent_states()) * model.dimension();
        filter.block.resize(unobserved, super::Observation::MISSING);
        let task = Task::Advance { belief: &mut filter.belief, first: 0 };
        if filter.room.run(model, Sequence::from(&filter.block), task).is_ok() {
            filter.belief.shares(&mut filter.shares);
        }
        filter.shares.resize(model.states().len(), 0.0);
        if unobserved > 0 {
            filter.belief = Belief::new();
        }
        filter
    }

    /// Takes in the next observation, or any number of them.
    ///
    /// # Errors
    ///
    /// An observation does not suit the model, and none is taken in; or one is impossible, and the
    /// filter stays just before it. Positions count from the filter's first observation.
    pub fn push(&mut self, observations: &[M::Observation]) -> Result<(), HmmError> {
        columns(self.model, observations.into()).map_err(|error| match error {
            HmmError::Observation { position, cause } => {
                HmmError::Observation { position: self.seen + position, cause }
            }
            other => other,
        })?;
        let mut blocks = observations.chunks(BLOCK * self.model.dimension());
        let pushed = blocks.try_for_each(|block| self.push_block(block));
        if self.seen > 0 {
            self.log_prob = LogProb::from_ln(self.belief.shares(&mut self.shares));
        }
        pushed
    }

    /// Takes in that the last observation came from `state` or led to it. Before any, where arcs
    /// emit, it is the start state.
    ///
    /// # Errors
    ///
    /// The model cannot be in that state, or is in none yet. The filter stays as it was.
    pub fn pin(&mut self, state: StateId) -> Result<(), HmmError> {
        if state.index() >= self.model.states().len() {
            return Err(HmmError::State(state));
        }
        if self.seen + self.model.emitter().silent_states() == 0 {
            return Err(HmmError::PathLength { expected: 0, found: 1 });
        }
        let position = self.seen.saturating_sub(1);
        self.belief.pin(state.index()).ok_or(HmmError::Impossible { position })?;
        self.log_prob = LogProb::from_ln(self.belief.shares(&mut self.shares));
        Ok(())
    }

    fn push_block(&mut self, observations: &[M::Observation]) -> Result<(), HmmError> {
        let (dimension, silent) = (self.model.dimension(), self.model.emitter().silent_states());
        // A sequence under way skips column 0, for which states that emit need an observation.
        let first = usize::from(self.seen + silent > 0);
        self.block.clear();
        self.block.resize((first - silent) * dimension, super::Observation::MISSING);
        self.block.extend(observations);
        let task = Task::Advance { belief: &mut self.belief, first };
        if let Err(end) = self.room.run(self.model, Sequence::from(&self.block), task) {
            self.seen += end.column.saturating_sub(first);
            if self.seen + silent == 0 {
                self.belief = Belief::new();
            }
            return Err(HmmError::Impossible { position: self.seen });
        }
        self.seen += observations.len() / dimension;
        Ok(())
    }

    /// The probability of each state, given the observations so far: before any, of starting there.
    pub fn belief(&self) -> &[f64] {
        &self.shares[..self.model.states().len()]
    }

    /// The probability of the observations so far.
    pub fn log_prob(&self) -> LogProb {
        self.log_prob
    }
}

impl<M: Discrete> Filter<'_, M> {
    /// The probability that each symbol comes next. What these lack of 1 is the probability that
    /// the sequence has ended, in a state with no way out.
    pub fn predict(&self) -> Vec<f64> {
        let states = self.model.states().ids().zip(self.belief().iter().copied());
        let belief: Vec<(StateId, f64)> = states.filter(|&(_, share)| share > 0.0).collect();
        let mut probs = vec![0.0; self.model.symbols().len()];
        let belief = (self.seen + self.model.emitter().silent_states() > 0).then_some(&*belief);
        self.model.successors(belief, |symbol, _, weight| probs[symbol.index()] += weight);
        probs
    }
}
