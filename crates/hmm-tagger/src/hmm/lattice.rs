//! The trellis of one sentence.
//!
//! In order 2 a state is one of a word's candidates. In order 3 it is a pair, of a candidate and
//! one of the previous word's, which makes the model first-order.

use markov_core::trellis::Trellis;

use super::emissions::Candidate;
use super::neighbours::{MAX_RATIO, Ratios};
use super::transitions::Table;
use crate::TagId;
use crate::model::TagTrellis;
use crate::rows::RowsView;

pub(super) struct Lattice<'a, const ORDER: usize> {
    /// Two rows for the start, one for each word, and one for the end.
    pub(super) rows: RowsView<'a, Candidate>,
    pub(super) table: Table<'a>,
    pub(super) ratios: Ratios<'a>,
}

impl<const ORDER: usize> Lattice<'_, ORDER> {
    /// The candidates that a column's arcs depend on: two words back, one back, and its own.
    #[inline(always)]
    fn window(&self, column: usize) -> [&[Candidate]; 3] {
        let first = if ORDER == 2 { self.rows.get(0) } else { self.rows.get(column) };
        [first, self.rows.get(column + 1), self.rows.get(column + 2)]
    }

    #[inline(always)]
    fn word_score(&self, second: &Candidate, next: &Candidate) -> f64 {
        f64::from(next.score)
            + self.ratios.between((second.symbol, second.row), (next.symbol, next.row))
    }

    /// Visits the arcs that join `second` to `next`, one for each of `firsts`.
    #[inline(always)]
    fn join(
        &self,
        firsts: &[Candidate],
        second: &Candidate,
        next: &Candidate,
        mut visit: impl FnMut(usize, f64),
    ) {
        let (word, transition) =
            (self.word_score(second, next), self.table.after::<ORDER>(second.symbol, next.symbol));
        for (place, first) in firsts.iter().enumerate() {
            visit(place, word + transition(first.symbol));
        }
    }

    /// How many states share each of a column's candidates.
    #[inline(always)]
    fn histories(&self, column: usize) -> usize {
        if ORDER == 2 { 1 } else { self.rows.get(column + 1).len() }
    }
}

impl<const ORDER: usize> Trellis for Lattice<'_, ORDER> {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.rows.len() - 2
    }

    #[inline(always)]
    fn width(&self, column: usize) -> usize {
        self.rows.get(column + 2).len() * self.histories(column)
    }

    #[inline(always)]
    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        let [firsts, seconds, nexts] = self.window(column);
        for (n, next) in nexts.iter().enumerate() {
            for (s, second) in seconds.iter().enumerate() {
                let to = if ORDER == 2 { n } else { n * seconds.len() + s };
                self.join(firsts, second, next, |f, score| visit(s * firsts.len() + f, to, score));
            }
        }
    }

    #[inline(always)]
    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        let [firsts, seconds, nexts] = self.window(column);
        let (n, s) =
            (to as u32 / self.histories(column) as u32, to as u32 % self.histories(column) as u32);
        for s in if ORDER == 2 { 0..seconds.len() } else { s as usize..s as usize + 1 } {
            self.join(firsts, &seconds[s], &nexts[n as usize], |f, score| {
                visit(s * firsts.len() + f, score)
            });
        }
    }

    /// Keeps each state's maximum in a register, where the plain step stores it after every arc.
    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[f64], scores: &mut [f64]) -> f64 {
        let ([firsts, seconds, nexts], mut to) = (self.window(column), 0);
        for next in nexts {
            let mut best = f64::NEG_INFINITY;
            for (s, second) in seconds.iter().enumerate() {
                let sources = &previous[s * firsts.len()..][..firsts.len()];
                self.join(firsts, second, next, |f, score| {
                    let score = sources[f] + score;
                    best = if score > best { score } else { best };
                });
                scores[to] = best;
                if ORDER == 3 {
                    (to, best) = (to + 1, f64::NEG_INFINITY);
                }
            }
            to += usize::from(ORDER == 2);
        }
        0.0
    }

    /// Shifts by a bound on the scores, which spares a pass to find the highest.
    #[inline(always)]
    fn weights(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) -> f64 {
        let top = self.rows.get(column + 2).iter().fold(f32::MIN, |top, next| top.max(next.score));
        let shift = f64::from(top) + MAX_RATIO;
        self.arcs(column, |from, to, score| visit(from, to, (score - shift).exp()));
        shift
    }
}

impl<const ORDER: usize> TagTrellis for Lattice<'_, ORDER> {
    #[inline(always)]
    fn tag(&self, column: usize, state: usize) -> TagId {
        self.rows.get(column + 2)[(state as u32 / self.histories(column) as u32) as usize]
            .symbol
            .tag()
    }

    fn emission(&self, column: usize, from: usize, to: usize) -> f64 {
        let [firsts, seconds, nexts] = self.window(column);
        self.word_score(&seconds[from / firsts.len()], &nexts[to / self.histories(column)])
    }
}
