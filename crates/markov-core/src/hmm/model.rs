//! The trait that makes a model a hidden Markov model.

use super::{
    BestPath, Filter, HmmError, Job, Observation, Outcome, RankedPath, Sequence, StatePosteriors,
    Worker,
};
use crate::{Alphabet, LogProb, StateId};

/// Where a model's observations come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emitter {
    /// T observations pass through T states.
    States,
    /// Arcs or transitions: T observations pass through T + 1 states.
    Arcs,
}

impl Emitter {
    /// How many states of a path come before the one that goes with the first observation.
    #[inline]
    pub fn silent_states(self) -> usize {
        usize::from(self == Self::Arcs)
    }
}

/// A hidden Markov model of any form.
///
/// A form supplies the methods up to [`run`](Self::run). Each of the others makes a [`Worker`]
/// for one call, and has that worker's errors.
pub trait Hmm: Sized + Sync {
    /// What its sequences are made of.
    type Observation: Observation;
    /// Storage of the form's own that a worker keeps between calls, or `()`.
    type Scratch: Default + Send;

    /// The states' names.
    fn states(&self) -> &Alphabet<StateId>;

    /// Whether states or arcs emit.
    fn emitter(&self) -> Emitter;

    /// How many items of a sequence make one observation.
    fn dimension(&self) -> usize {
        1
    }

    /// Refuses observations that [`run`](Self::run) could not take.
    fn check(&self, observations: &[Self::Observation]) -> Result<(), HmmError>;

    /// Builds the trellis of checked observations and returns `job.run(&trellis)`.
    ///
    /// The trellis has a column for each state passed through, so where arcs emit, column 0 holds
    /// the start probabilities alone. All columns are equally wide and number the states as the
    /// model does. A missing observation has the summed weight of all that could stand there.
    fn run(
        &self,
        observations: &[Self::Observation],
        scratch: &mut Self::Scratch,
        job: &mut Job,
    ) -> Outcome;

    /// May pass some checked sequences, the longest first, to [`Job::run_batch`], where that is
    /// faster than taking them one by one. By default it does nothing.
    #[doc(hidden)]
    fn run_batch(&self, _sequences: &[&[Self::Observation]], _job: &mut Job) {}

    /// A worker, which reuses its storage from call to call.
    fn worker(&self) -> Worker<'_, Self> {
        Worker::new(self)
    }

    /// A filter, which takes observations as they come.
    fn filter(&self) -> Filter<'_, Self> {
        Filter::new(self)
    }

    /// P(O), summed over all paths.
    fn score<'a>(
        &self,
        sequence: impl Into<Sequence<'a, Self::Observation>>,
    ) -> Result<LogProb, HmmError>
    where
        Self::Observation: 'a,
    {
        self.worker().score(sequence)
    }

    /// The likeliest path.
    fn viterbi<'a>(
        &self,
        sequence: impl Into<Sequence<'a, Self::Observation>>,
    ) -> Result<BestPath<'static>, HmmError>
    where
        Self::Observation: 'a,
    {
        self.worker().viterbi(sequence).map(BestPath::into_owned)
    }

    /// The `k` likeliest paths, best first; fewer if fewer are possible.
    fn k_best<'a>(
        &self,
        sequence: impl Into<Sequence<'a, Self::Observation>>,
        k: usize,
    ) -> Result<Vec<RankedPath<'static>>, HmmError>
    where
        Self::Observation: 'a,
    {
        Ok(self.worker().k_best(sequence, k)?.map(RankedPath::into_owned).collect())
    }

    /// The probability of each state at each position, given the whole sequence.
    fn posteriors<'a>(
        &self,
        sequence: impl Into<Sequence<'a, Self::Observation>>,
    ) -> Result<StatePosteriors<'static>, HmmError>
    where
        Self::Observation: 'a,
    {
        self.worker().into_posteriors(sequence.into())
    }

    /// P(X): that the model takes this path, whatever it emits.
    fn path_prob(&self, path: &[StateId]) -> Result<LogProb, HmmError> {
        self.worker().path_prob(path)
    }

    /// P(O, X): that the model takes this path and emits these observations.
    fn joint_prob(
        &self,
        observations: &[Self::Observation],
        path: &[StateId],
    ) -> Result<LogProb, HmmError> {
        self.worker().joint_prob(observations, path)
    }

    /// P(O given X), taken as 0 for a path that is itself impossible.
    fn emission_prob(
        &self,
        observations: &[Self::Observation],
        path: &[StateId],
    ) -> Result<LogProb, HmmError> {
        Ok(self.joint_prob(observations, path)? / self.path_prob(path)?)
    }
}
