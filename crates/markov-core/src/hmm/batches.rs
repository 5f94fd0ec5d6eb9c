//! A worker's calls for many sequences.

use std::cmp::Reverse;

use super::job::Task;
use super::results::Table;
use super::worker::columns;
use super::{BestPath, Hmm, HmmError, Job, Sequence, StatePosteriors, Worker};
use crate::LogProb;
use crate::trellis::BATCH;

/// Sequences of more positions times states than this are not stored side by side.
const MAX_STORED_CELLS: usize = 1 << 18;

impl<M: Hmm> Worker<'_, M> {
    /// Shows `visit` the [`score`](Self::score) of each sequence, in order. A model may take
    /// several at once, which is faster.
    pub fn score_each<'a>(
        &mut self,
        sequences: impl IntoIterator<Item: Into<Sequence<'a, M::Observation>>>,
        mut visit: impl FnMut(Result<LogProb, HmmError>),
    ) where
        M::Observation: 'a,
    {
        self.in_batches(
            sequences,
            || Task::Score,
            |worker, sequence, found| match found {
                Some((_, log_prob)) => visit(Ok(log_prob)),
                None => visit(worker.score(sequence)),
            },
        );
    }

    /// Shows `visit` the [`viterbi`](Self::viterbi) path of each sequence, likewise.
    pub fn viterbi_each<'a>(
        &mut self,
        sequences: impl IntoIterator<Item: Into<Sequence<'a, M::Observation>>>,
        mut visit: impl FnMut(Result<BestPath, HmmError>),
    ) where
        M::Observation: 'a,
    {
        self.in_batches(
            sequences,
            || Task::Viterbi,
            |worker, sequence, found| {
                let Some((place, log_prob)) = found else { return visit(worker.viterbi(sequence)) };
                let path = worker.room.tools.batch.path(place, length(worker.model, sequence));
                visit(Ok(BestPath { states: bytemuck::cast_slice(path).into(), log_prob }));
            },
        );
    }

    /// Shows `visit` the [`posteriors`](Self::posteriors) of each sequence, likewise.
    pub fn posteriors_each<'a>(
        &mut self,
        sequences: impl IntoIterator<Item: Into<Sequence<'a, M::Observation>>>,
        mut visit: impl FnMut(Result<StatePosteriors, HmmError>),
    ) where
        M::Observation: 'a,
    {
        let (model, states) = (self.model, self.model.states().len());
        self.in_batches(
            sequences,
            || Task::Posteriors,
            |worker, sequence, found| {
                let Some((place, log_prob)) = found else {
                    return visit(worker.posteriors(sequence));
                };
                let (table, stride) =
                    worker.room.tools.batch.posteriors(place, length(model, sequence));
                visit(Ok(StatePosteriors { log_prob, table: Table::Lent(table), stride, states }));
            },
        );
    }

    /// Gives `answer` each sequence, with its place in a batch and its score if a batch took it.
    fn in_batches<'a>(
        &mut self,
        sequences: impl IntoIterator<Item: Into<Sequence<'a, M::Observation>>>,
        task: impl Fn() -> Task<'static>,
        mut answer: impl FnMut(&mut Self, Sequence<'a, M::Observation>, Option<(usize, LogProb)>),
    ) where
        M::Observation: 'a,
    {
        let (model, mut sequences) = (self.model, sequences.into_iter().map(Into::into).fuse());
        let most = match task() {
            Task::Score => usize::MAX,
            _ => MAX_STORED_CELLS / model.states().len().max(1),
        };
        loop {
            let group: [Option<Sequence<_>>; BATCH] = std::array::from_fn(|_| sequences.next());
            if group[0].is_none() {
                return;
            }
            // A sequence that is left out stands in the batch as an empty one.
            let suits = |sequence: &Sequence<_>| {
                sequence.pins.is_empty()
                    && columns(model, *sequence).is_ok_and(|count| count <= most)
            };
            let taken =
                group.map(|sequence| sequence.filter(suits).map_or(&[][..], |s| s.observations));
            let mut order: [usize; BATCH] = std::array::from_fn(|index| index);
            order.sort_unstable_by_key(|&index| (Reverse(taken[index].len()), index));
            let (tools, mut found) = (&mut self.room.tools, [None; BATCH]);
            tools.batch.totals = [None; BATCH];
            if !taken[order[1]].is_empty() {
                model.run_batch(
                    &order.map(|index| taken[index]),
                    &mut Job { task: task(), pins: &[], tools },
                );
            }
            for (place, index) in order.into_iter().enumerate() {
                let total = tools.batch.totals[place].filter(|_| !taken[index].is_empty());
                found[index] = total.map(|total| (place, LogProb::from_ln(total)));
            }
            for (sequence, found) in group.into_iter().flatten().zip(found) {
                answer(self, sequence, found);
            }
        }
    }
}

fn length<M: Hmm>(model: &M, sequence: Sequence<M::Observation>) -> usize {
    sequence.observations.len() / model.dimension() + model.emitter().silent_states()
}
