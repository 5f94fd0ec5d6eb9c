//! The k best paths.
//!
//! Read from its end, every path but the best follows a better one, leaves it by one arc, and
//! then takes the best way back to the start. So each path found offers a detour at each arc that
//! it chose freely, and the best detour on offer is the next path. Most of those ways soon meet
//! the best path, and what was learned along that spares another look at the columns' states.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::viterbi::{cells, trace_back};
use super::{DeadEnd, Decoder, Path, Score, Trellis};

/// The path that is in `state` at `column`, and after that follows the path ranked `parent`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Detour {
    score: f64,
    parent: usize,
    column: usize,
    state: usize,
}

impl Eq for Detour {}

impl Ord for Detour {
    fn cmp(&self, other: &Self) -> Ordering {
        let place = |detour: &Self| (detour.parent, detour.column, detour.state);
        self.score.total_cmp(&other.score).then_with(|| place(other).cmp(&place(self)))
    }
}

impl PartialOrd for Detour {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ranking {
    /// The scores of the paths found.
    scores: Vec<f64>,
    columns: usize,
    /// What the least detour from the best path costs, in each column.
    losses: Vec<f64>,
    detours: BinaryHeap<Detour>,
    /// Enough detours score at least this, so no lower one is wanted.
    cutoff: f64,
}

impl Ranking {
    #[inline]
    fn offer(&mut self, detour: Detour, k: usize) {
        if detour.score < self.cutoff {
            return;
        }
        self.detours.push(detour);
        let wanted = k - self.scores.len();
        if self.detours.len() / 2 > wanted {
            let mut detours = std::mem::take(&mut self.detours).into_vec();
            self.cutoff = detours.select_nth_unstable_by(wanted, |a, b| b.cmp(a)).1.score;
            detours.truncate(wanted);
            self.detours = detours.into();
        }
    }
}

impl<S: Score> Decoder<S> {
    /// The `k` paths with the highest scores, best first; fewer if fewer are possible.
    ///
    /// # Errors
    ///
    /// No path is possible.
    #[inline(always)]
    pub fn k_best<'a, T: Trellis<Score = S>>(
        &'a mut self,
        trellis: &T,
        k: usize,
    ) -> Result<impl ExactSizeIterator<Item = Path<'a>> + use<'a, S, T>, DeadEnd> {
        let score = self.viterbi(trellis)?.score;
        self.rank(trellis, score, k);
        Ok(self.ranking())
    }

    /// Goes on from the best path, which has this score and has just been found.
    #[inline(always)]
    fn rank(&mut self, trellis: &impl Trellis<Score = S>, score: f64, k: usize) {
        let (columns, cells) = (trellis.columns(), cells(trellis));
        let Self { best, states, ranking, .. } = self;
        let table = &best.all::<S>()[..cells];
        ranking.scores.clear();
        ranking.detours.clear();
        ranking.losses.clear();
        ranking.losses.resize(if k > 1 { columns } else { 0 }, f64::INFINITY);
        (ranking.cutoff, ranking.columns) = (f64::MIN, columns);
        ranking.scores.extend((k > 0).then_some(score));
        // The newest path chose its states freely in this many columns, which end at this cell.
        let (mut free, mut end) = (columns, cells);
        while ranking.scores.len() < k {
            let parent = ranking.scores.len() - 1;
            let (path, score) = (&states[parent * columns..], ranking.scores[parent]);
            for column in (0..free).rev() {
                let scores = &table[end - trellis.width(column)..end];
                end -= scores.len();
                let follows_best = parent > 0 && path[column + 1] == states[column + 1];
                if follows_best && score - ranking.losses[column] < ranking.cutoff {
                    continue;
                }
                let (taken, mut reached, mut least) = (path[column] as usize, 0.0, f64::INFINITY);
                onward(trellis, path, column, scores, |state, total| {
                    reached = if state == taken { total } else { reached };
                });
                onward(trellis, path, column, scores, |state, total| {
                    if state != taken {
                        let loss = (reached - total).max(0.0);
                        least = least.min(loss);
                        ranking.offer(Detour { score: score - loss, parent, column, state }, k);
                    }
                });
                if parent == 0 {
                    ranking.losses[column] = least;
                }
            }
            let Some(Detour { score, parent, column, state }) = ranking.detours.pop() else {
                break;
            };
            let start = states.len();
            states.extend_from_within(parent * columns..(parent + 1) * columns);
            (free, end) = (column, (0..column).map(|column| trellis.width(column)).sum());
            let reached = &table[..end + trellis.width(column)];
            let (found, path) = states.split_at_mut(start);
            trace_back(trellis, reached, state, &found[..columns], &mut path[..=column]);
            ranking.scores.push(score);
        }
    }

    /// The paths that [`k_best`](Self::k_best) last found.
    #[inline]
    pub(crate) fn ranking(&self) -> impl ExactSizeIterator<Item = Path<'_>> {
        let Ranking { scores, columns, .. } = &self.ranking;
        let states = move |rank| &self.states[rank * columns..][..*columns];
        scores.iter().enumerate().map(move |(rank, &score)| Path { states: states(rank), score })
    }

    /// The path that [`viterbi`](Self::viterbi) last found.
    #[inline]
    pub(crate) fn best_path(&self) -> &[u32] {
        &self.states
    }
}

/// Visits each state of `column` that can go on along `path`, with its best score on joining it.
#[inline(always)]
fn onward<T: Trellis>(
    trellis: &T,
    path: &[u32],
    column: usize,
    scores: &[T::Score],
    mut visit: impl FnMut(usize, f64),
) {
    let mut join = |state: usize, arc: T::Score| {
        if scores[state] > Score::IMPOSSIBLE && arc > Score::IMPOSSIBLE {
            visit(state, scores[state].to_f64() + arc.to_f64());
        }
    };
    match path.get(column + 1) {
        Some(&to) => trellis.arcs_into(column + 1, to as usize, join),
        None => (0..scores.len()).for_each(|state| join(state, Score::ZERO)),
    }
}
