//! The likeliest sequences of a length, as the best paths through a trellis.

use super::rows::Rows;
use super::{Chain, ChainError};
use crate::trellis::{Decoder, Score, Trellis};
use crate::{LogProb, StateId, huge_pages};

/// The most cells of the trellis, and the most states in all the sequences asked for.
const MAX_CELLS: usize = 1 << 27;

/// States that a chain may pass through from its start.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequence {
    /// The states, in order.
    pub states: Vec<StateId>,
    /// The probability that the chain begins with them.
    pub log_prob: LogProb,
}

/// The chain's states in each column, and one more for the sequences that have ended.
struct Unrolled {
    length: usize,
    log_start: Vec<f64>,
    /// The logarithm of each transition into each state.
    incoming: Rows,
}

impl Chain {
    /// Up to `count` of the likeliest sequences of `length` states, best first. Those that come
    /// to an end sooner take part as they are, so that all together sum to 1.
    ///
    /// # Errors
    ///
    /// `length` times the number of states, or times `count`, is over 2²⁷.
    pub fn likeliest(&self, length: usize, count: usize) -> Result<Vec<Sequence>, ChainError> {
        let ended = self.states().len() as u32;
        let cells = length.saturating_mul(count.max(ended as usize + 1));
        ChainError::check_size(cells, MAX_CELLS, "cells of the trellis")?;
        let (mut incoming, ends_at) = (self.rows.transposed(), self.ends_at());
        let last_states = self.states().ids().filter(|&state| ends_at(state));
        // Such a state leads only to `ended`, even if it has transitions of its own.
        for state in last_states.clone() {
            for (to, _) in self.transitions(state) {
                let sources = incoming.columns.get(to.index());
                let at = sources.partition_point(|&from| from < state.0);
                incoming.values[incoming.columns.bounds[to.index()] + at] = 0.0;
            }
        }
        incoming.push(last_states.map(|state| state.0).chain([ended]).map(|from| (from, 1.0)));
        incoming.values.iter_mut().for_each(|prob| *prob = prob.ln());
        let log_start = huge_pages::collect(self.start().iter().chain([&0.0]).map(|p| p.ln()));
        let mut decoder = Decoder::new();
        let paths = decoder.k_best(&Unrolled { length, log_start, incoming }, count);
        let sequences = paths.into_iter().flatten().map(|path| Sequence {
            states: path.states.iter().filter(|&&at| at != ended).map(|&at| StateId(at)).collect(),
            log_prob: LogProb::from_ln(path.score),
        });
        Ok(sequences.collect())
    }
}

impl Trellis for Unrolled {
    type Score = f64;

    fn columns(&self) -> usize {
        self.length
    }

    fn width(&self, _column: usize) -> usize {
        self.log_start.len()
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        for to in 0..self.log_start.len() {
            self.arcs_into(column, to, |from, score| visit(from, to, score));
        }
    }

    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        if column == 0 {
            visit(0, self.log_start[to]);
        } else {
            self.incoming.row(to).for_each(|(from, score)| visit(from as usize, score));
        }
    }

    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        if column == 0 {
            next.copy_from_slice(&self.log_start);
            return 0.0;
        }
        let Rows { columns, values } = &self.incoming;
        for (to, best) in next.iter_mut().enumerate() {
            let arcs = columns.range(to);
            let scores = arcs.map(|at| previous[columns.prefetching(at, previous)] + values[at]);
            *best = scores
                .fold(f64::NEG_INFINITY, |best, score| if score > best { score } else { best });
        }
        f64::recenter(next)
    }
}
