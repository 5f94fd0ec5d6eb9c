//! The linear systems of one communicating class, solved without subtraction.
//!
//! A state's chance of staying put is never used: its complement is the sum of the ways out, which
//! keeps a rate of 1e-17 that `1 - p` would lose. States are eliminated wherever the fill allows,
//! which is exact however slowly the chain mixes. Graphs with no small cuts are iterated on.

mod aggregate;
mod balance;
mod dissect;
mod eliminate;
mod front;
mod plan;
mod progress;
mod totals;
mod wide;

use self::eliminate::Elimination;
use self::plan::Plan;
use super::ChainError;
use super::rows::{Rows, pairwise_sum};
use crate::StateId;

/// Elimination that takes fewer multiplications than this is not worth trying to avoid.
const QUICK_WORK: f64 = 5e10;

/// How often elimination starts again with another state kept for last.
const MAX_RESTARTS: usize = 6;

/// The transitions out of the states of one class, which are numbered from 0 within it.
#[derive(Clone, Copy)]
pub(super) struct System<'a> {
    pub(super) rows: &'a Rows,
    pub(super) members: &'a [StateId],
    /// A number for each state of the chain, which for the members runs up from `first`.
    pub(super) places: &'a [u32],
    pub(super) first: u32,
}

impl System<'_> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    fn member(&self, state: u32) -> Option<usize> {
        let number = self.places[state as usize].wrapping_sub(self.first) as usize;
        (number < self.len()).then_some(number)
    }

    /// A member's transitions, each to a member or, for `None`, out of the class.
    #[inline]
    pub(super) fn arcs(&self, from: usize) -> impl ExactSizeIterator<Item = (Option<usize>, f64)> {
        self.rows.row(self.members[from].index()).map(|(to, prob)| (self.member(to), prob))
    }

    /// A member's transitions out of the class, by the chain's own numbers.
    pub(super) fn exits(&self, from: usize) -> impl Iterator<Item = (usize, f64)> {
        let row = self.rows.row(self.members[from].index());
        row.filter(|&(to, _)| self.member(to).is_none()).map(|(to, prob)| (to as usize, prob))
    }

    fn leak(&self, from: usize) -> f64 {
        self.exits(from).map(|(_, prob)| prob).sum()
    }

    /// A member's transitions to other members.
    fn moves(&self, from: usize) -> impl Iterator<Item = (u32, f64)> {
        let arcs = self.arcs(from);
        arcs.filter_map(move |(to, prob)| Some((to.filter(|&to| to != from)? as u32, prob)))
    }

    fn all_moves(&self) -> Rows {
        let mut rows = Rows::default();
        (0..self.len()).for_each(|from| rows.push(self.moves(from)));
        rows
    }

    /// The stationary distribution of a closed class.
    pub(super) fn stationary(&self) -> Result<Vec<f64>, ChainError> {
        if self.len() == 1 {
            return Ok(vec![1.0]);
        }
        let eliminate = |plan: &Plan| {
            let mut result = Elimination::new(self, plan).stationary();
            // A state that all but never reaches the later ones holds nearly all the mass.
            for _ in 0..MAX_RESTARTS {
                let Err(stuck) = result else { break };
                let Some(plan) = Plan::new(self, Some(stuck.state)) else { break };
                result = Elimination::new(self, &plan).stationary();
            }
            result.ok()
        };
        let mut probs = self.solve(eliminate, || balance::solve(&self.all_moves()))?;
        let sum = pairwise_sum(&probs, |&prob| prob);
        probs.iter_mut().for_each(|prob| *prob /= sum);
        Ok(probs)
    }

    /// The expected visits to each member of a class that is left in the end, when `entering`
    /// gives the probability of coming in at each.
    pub(super) fn visits(&self, entering: &[f64]) -> Result<Vec<f64>, ChainError> {
        // Sending whatever leaves back in through one more state makes the class closed.
        let iterate = || {
            let (mut closed, outside) = (Rows::default(), self.len());
            for from in 0..self.len() {
                closed.push(self.moves(from).chain([(outside as u32, self.leak(from))]));
            }
            closed.push((0..).zip(entering.iter().copied()));
            let shares = balance::solve(&closed)?;
            Ok(shares[..outside].iter().map(|share| share / shares[outside]).collect())
        };
        let visits = match entering {
            [only] => vec![only / self.leak(0)],
            _ => self.solve(|plan| Elimination::new(self, plan).visits(entering).ok(), iterate)?,
        };
        in_range(&visits).map(|()| visits)
    }

    /// For each column of `gains`, which a step from each member earns, the expected total from
    /// each member until the class is left.
    pub(super) fn totals(&self, mut gains: Vec<Vec<f64>>) -> Result<Vec<Vec<f64>>, ChainError> {
        if self.len() == 1 {
            let leak = self.leak(0);
            gains.iter_mut().for_each(|column| column[0] /= leak);
        } else {
            let eliminate = |plan: &Plan| Elimination::new(self, plan).totals(&gains).ok();
            gains = self.solve(eliminate, || totals::solve(self, &gains))?;
        }
        gains.iter().try_for_each(|column| in_range(column)).map(|()| gains)
    }

    /// Takes the quicker way first, and the other if that fails.
    fn solve<T>(
        &self,
        eliminate: impl Fn(&Plan) -> Option<T>,
        iterate: impl Fn() -> Result<T, ChainError>,
    ) -> Result<T, ChainError> {
        let Some(plan) = Plan::new(self, None) else { return iterate() };
        if plan.work > QUICK_WORK
            && let Ok(solution) = iterate()
        {
            return Ok(solution);
        }
        eliminate(&plan).ok_or(ChainError::OutOfRange)
    }
}

fn in_range(values: &[f64]) -> Result<(), ChainError> {
    values.iter().all(|value| value.is_finite()).then_some(()).ok_or(ChainError::OutOfRange)
}

#[cfg(test)]
mod tests;
