//! The meeting of a worker's question and a form's trellis.

use fearless_simd::Level;

use super::pinned::Pinned;
use crate::StateId;
use crate::trellis::{Batch, BatchRunner, Belief, DeadEnd, Decoder, Flow, Summer, Trellis};

/// What a [`Job`] returns, for the form to pass back: the logarithm of a probability.
pub type Outcome = Result<f64, DeadEnd>;

pub(super) enum Task<'a> {
    Score,
    Viterbi,
    Rank(usize),
    Posteriors,
    Follow(&'a [StateId]),
    Advance { belief: &'a mut Belief, first: usize },
}

/// A worker's storage, in which jobs leave their answers.
#[derive(Debug)]
pub(super) struct Tools {
    pub(super) level: Level,
    pub(super) decoder: Decoder<f64>,
    pub(super) summer: Summer<f64>,
    pub(super) batch: BatchRunner,
}

impl Tools {
    pub(super) fn new(level: Level) -> Self {
        Self { level, decoder: Decoder::new(), summer: Summer::new(), batch: Default::default() }
    }
}

/// A question for a form to put to its trellis. It is a plain type, so that a form's kernels are
/// compiled once, in its own crate, and the choice among them is made once for each sequence.
pub struct Job<'a> {
    pub(super) task: Task<'a>,
    pub(super) pins: &'a [Option<StateId>],
    pub(super) tools: &'a mut Tools,
}

impl Job<'_> {
    /// The vector instructions to use.
    #[inline]
    pub fn level(&self) -> Level {
        self.tools.level
    }

    /// Answers the question.
    ///
    /// # Errors
    ///
    /// No path is possible.
    #[inline(always)]
    pub fn run(&mut self, trellis: &impl Trellis<Score = f64>) -> Outcome {
        if let Some(outcome) = self.run_common(trellis) {
            return outcome;
        }
        self.run_rare(trellis)
    }

    /// Answers the question if it is for a score, the best path or posteriors. A form can compile
    /// specialised trellises for these alone, and leave the rest to [`run`](Self::run).
    #[inline(always)]
    #[doc(hidden)]
    pub fn run_common(&mut self, trellis: &impl Trellis<Score = f64>) -> Option<Outcome> {
        let pinned = Pinned { trellis, pins: self.pins };
        Some(match self.task {
            Task::Score => self.tools.summer.forward(&pinned),
            Task::Viterbi => self.tools.decoder.viterbi(&pinned).map(|path| path.score),
            Task::Posteriors => self.expectations(trellis, |_| {}),
            _ => return None,
        })
    }

    #[inline(always)]
    fn run_rare(&mut self, trellis: &impl Trellis<Score = f64>) -> Outcome {
        match &mut self.task {
            Task::Rank(k) => {
                self.tools.decoder.k_best(&Pinned { trellis, pins: self.pins }, *k).map(drop)?;
            }
            Task::Follow(path) => return Ok(follow(trellis, path)),
            Task::Advance { belief, first } => {
                for column in *first..trellis.columns() {
                    belief.advance(trellis, column)?;
                }
            }
            Task::Score | Task::Viterbi | Task::Posteriors => {}
        }
        Ok(0.0)
    }

    /// For [`Hmm::run_batch`](super::Hmm::run_batch): answers the question for each sequence.
    #[inline(always)]
    #[doc(hidden)]
    pub fn run_batch(&mut self, batch: &impl Batch) {
        match self.task {
            Task::Viterbi => self.tools.batch.viterbi(batch),
            _ => self.tools.batch.sum(batch, matches!(self.task, Task::Posteriors)),
        }
    }

    /// For [`Trainable::count`](super::Trainable::count): shows `visit` the expected use of each
    /// column's states and arcs.
    ///
    /// # Errors
    ///
    /// No path is possible.
    #[inline(always)]
    pub fn expectations(
        &mut self,
        trellis: &impl Trellis<Score = f64>,
        visit: impl FnMut(Flow<f64>),
    ) -> Outcome {
        let pinned = Pinned { trellis, pins: self.pins };
        Ok(self.tools.summer.expectations(&pinned, visit)?.total)
    }

    /// The states' probabilities that [`expectations`](Self::expectations) last found, column
    /// after column.
    #[inline]
    #[doc(hidden)]
    pub fn posteriors(&self) -> &[f64] {
        self.tools.summer.table().0
    }
}

/// The score of one path.
fn follow(trellis: &impl Trellis<Score = f64>, path: &[StateId]) -> f64 {
    let (mut source, mut total) = (0, 0.0);
    for (column, state) in path.iter().enumerate() {
        let mut arc = f64::NEG_INFINITY;
        trellis.arcs_into(column, state.index(), |from, score| {
            arc = if from == source { score } else { arc };
        });
        (source, total) = (state.index(), total + arc);
    }
    total
}
