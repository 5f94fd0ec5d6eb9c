//! A model with the storage to question it.

use fearless_simd::Level;

use super::job::{Task, Tools};
use super::results::Table;
use super::{
    BestPath, Hmm, HmmError, Job, MAX_CELLS, MAX_RANKED, Observation, Outcome, RankedPath,
    Sequence, StatePosteriors,
};
use crate::trellis::DeadEnd;
use crate::{LogProb, StateId};

/// Borrows a model and owns the scratch space, so that threads can share the model and a warm
/// worker allocates nothing. The methods are those of [`Hmm`].
///
/// Each refuses observations, pins or paths that do not suit the model. An impossible sequence
/// scores [`LogProb::IMPOSSIBLE`], and asking for its paths or posteriors gives
/// [`HmmError::Impossible`].
pub struct Worker<'m, M: Hmm> {
    pub(super) model: &'m M,
    pub(super) room: Room<M>,
}

/// What a worker keeps, which outlasts any one model during training.
pub(super) struct Room<M: Hmm> {
    pub(super) tools: Tools,
    pub(super) scratch: M::Scratch,
}

impl<M: Hmm> Room<M> {
    pub(super) fn new(level: Level) -> Self {
        Self { tools: Tools::new(level), scratch: Default::default() }
    }

    #[inline]
    pub(super) fn run(
        &mut self,
        model: &M,
        sequence: Sequence<M::Observation>,
        task: Task,
    ) -> Outcome {
        let mut job = Job { task, pins: sequence.pins, tools: &mut self.tools };
        model.run(sequence.observations, &mut self.scratch, &mut job)
    }
}

impl<'m, M: Hmm> Worker<'m, M> {
    /// A worker that uses the best vector instructions of this processor.
    pub fn new(model: &'m M) -> Self {
        Self::with_level(model, Level::new())
    }

    /// A worker that uses the given vector instructions.
    #[doc(hidden)]
    pub fn with_level(model: &'m M, level: Level) -> Self {
        Self { model, room: Room::new(level) }
    }

    /// P(O), in memory that does not grow with the sequence.
    #[inline]
    pub fn score<'a>(
        &mut self,
        sequence: impl Into<Sequence<'a, M::Observation>>,
    ) -> Result<LogProb, HmmError>
    where
        M::Observation: 'a,
    {
        let sequence = sequence.into();
        columns(self.model, sequence)?;
        let outcome = self.room.run(self.model, sequence, Task::Score);
        Ok(outcome.map_or(LogProb::IMPOSSIBLE, LogProb::from_ln))
    }

    /// The likeliest path. Ties go to the lower state.
    #[inline]
    pub fn viterbi<'a>(
        &mut self,
        sequence: impl Into<Sequence<'a, M::Observation>>,
    ) -> Result<BestPath<'_>, HmmError>
    where
        M::Observation: 'a,
    {
        let log_prob = LogProb::from_ln(self.run_stored(sequence.into(), Task::Viterbi)?);
        let states = bytemuck::cast_slice(self.room.tools.decoder.best_path()).into();
        Ok(BestPath { states, log_prob })
    }

    /// The `k` likeliest paths, best first; fewer if fewer are possible.
    pub fn k_best<'a>(
        &mut self,
        sequence: impl Into<Sequence<'a, M::Observation>>,
        k: usize,
    ) -> Result<impl ExactSizeIterator<Item = RankedPath<'_>>, HmmError>
    where
        M::Observation: 'a,
    {
        let sequence = sequence.into();
        HmmError::limit("the number of paths", k, MAX_RANKED)?;
        let states = k.saturating_mul(columns(self.model, sequence)?);
        HmmError::limit("the number of paths times their length", states, MAX_CELLS)?;
        self.run_stored(sequence, Task::Rank(k))?;
        let total = self.score(sequence)?;
        Ok(self.room.tools.decoder.ranking().map(move |path| {
            let log_prob = LogProb::from_ln(path.score);
            let states = bytemuck::cast_slice(path.states).into();
            RankedPath { states, log_prob, posterior: (log_prob / total).prob().min(1.0) }
        }))
    }

    /// The probability of each state at each position, given the whole sequence.
    #[inline]
    pub fn posteriors<'a>(
        &mut self,
        sequence: impl Into<Sequence<'a, M::Observation>>,
    ) -> Result<StatePosteriors<'_>, HmmError>
    where
        M::Observation: 'a,
    {
        let log_prob = LogProb::from_ln(self.run_stored(sequence.into(), Task::Posteriors)?);
        let (table, stride) = self.room.tools.summer.table();
        let states = self.model.states().len();
        Ok(StatePosteriors { log_prob, table: Table::Lent(table), stride, states })
    }

    /// Hands over the worker's own table, as a copy would double the memory.
    pub(super) fn into_posteriors(
        mut self,
        sequence: Sequence<M::Observation>,
    ) -> Result<StatePosteriors<'static>, HmmError> {
        let StatePosteriors { log_prob, table, stride, states } = self.posteriors(sequence)?;
        let len = table.len();
        let table = Table::Kept(self.room.tools.summer.into_table(), len);
        Ok(StatePosteriors { log_prob, table, stride, states })
    }

    /// P(X): that the model takes this path, whatever it emits.
    pub fn path_prob(&mut self, path: &[StateId]) -> Result<LogProb, HmmError> {
        let steps = path.len().saturating_sub(self.model.emitter().silent_states());
        self.joint_prob(&vec![Observation::MISSING; steps * self.model.dimension()], path)
    }

    /// P(O, X): that the model takes this path and emits these observations.
    pub fn joint_prob(
        &mut self,
        observations: &[M::Observation],
        path: &[StateId],
    ) -> Result<LogProb, HmmError> {
        let sequence = Sequence::from(observations);
        check_path(self.model, columns(self.model, sequence)?, path.iter().copied().map(Some))?;
        let outcome = self.room.run(self.model, sequence, Task::Follow(path));
        Ok(outcome.map_or(LogProb::IMPOSSIBLE, LogProb::from_ln))
    }

    /// Runs a task that stores a number for each state at each position.
    #[inline]
    fn run_stored(
        &mut self,
        sequence: Sequence<M::Observation>,
        task: Task,
    ) -> Result<f64, HmmError> {
        check_stored(self.model, sequence)?;
        self.room.run(self.model, sequence, task).map_err(|end| impossible(self.model, end))
    }
}

/// Checks a sequence, and gives the number of states that it passes through.
#[inline]
pub(super) fn columns<M: Hmm>(
    model: &M,
    sequence: Sequence<M::Observation>,
) -> Result<usize, HmmError> {
    let (items, dimension) = (sequence.observations.len(), model.dimension());
    let (steps, extra) =
        if dimension == 1 { (items, 0) } else { (items / dimension, items % dimension) };
    if extra > 0 {
        let cause = format!("has {extra} of its {dimension} numbers");
        return Err(HmmError::Observation { position: steps, cause });
    }
    model.check(sequence.observations)?;
    let columns = steps + model.emitter().silent_states();
    if !sequence.pins.is_empty() {
        check_path(model, columns, sequence.pins.iter().copied())?;
    }
    Ok(columns)
}

#[inline]
pub(super) fn check_stored<M: Hmm>(
    model: &M,
    sequence: Sequence<M::Observation>,
) -> Result<(), HmmError> {
    let cells = columns(model, sequence)?.saturating_mul(model.states().len());
    HmmError::limit("the sequence's length times the number of states", cells, MAX_CELLS)
}

fn check_path(
    model: &impl Hmm,
    expected: usize,
    path: impl ExactSizeIterator<Item = Option<StateId>>,
) -> Result<(), HmmError> {
    if path.len() != expected {
        return Err(HmmError::PathLength { expected, found: path.len() });
    }
    let stray = path.flatten().find(|state| state.index() >= model.states().len());
    stray.map_or(Ok(()), |state| Err(HmmError::State(state)))
}

pub(super) fn impossible(model: &impl Hmm, end: DeadEnd) -> HmmError {
    HmmError::Impossible { position: end.column.saturating_sub(model.emitter().silent_states()) }
}
