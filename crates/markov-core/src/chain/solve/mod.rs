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
mod iterate;
mod plan;
mod progress;
mod rate;
mod system;
#[cfg(test)]
mod tests;
mod wide;

pub(super) use system::System;

use self::eliminate::{Elimination, Stuck};
use self::plan::Plan;
use self::wide::Wide;
use super::ChainError;

/// Elimination that takes fewer multiplications than this is not worth trying to avoid.
const QUICK_WORK: f64 = 5e10;

/// How often elimination starts again with another state kept for last.
const MAX_RESTARTS: usize = 2;

/// More than underflow can take from a rate.
const UNDERFLOW: f64 = 1e-300;

/// Lists with a number for each member of a class.
type Columns = Vec<Vec<f64>>;

#[derive(Clone, Copy)]
enum Question<'a> {
    Stationary,
    Visits(&'a [f64]),
    Totals(&'a [Vec<f64>]),
}

impl System<'_> {
    /// The stationary distribution of a closed class.
    pub(super) fn stationary(&self) -> Result<Vec<f64>, ChainError> {
        if self.len() == 1 {
            return Ok(vec![1.0]);
        }
        Ok(self.solve(Question::Stationary)?.remove(0))
    }

    /// The expected visits to each member of a class that is left in the end, when `entering`
    /// gives the probability of coming in at each.
    pub(super) fn visits(&self, entering: &[f64]) -> Result<Vec<f64>, ChainError> {
        match entering {
            [only] => Ok(vec![only / self.leak(0)]),
            _ => Ok(self.solve(Question::Visits(entering))?.remove(0)),
        }
    }

    /// For each column of `gains`, which a step from each member earns, the expected total from
    /// each member until the class is left.
    pub(super) fn totals(&self, mut gains: Columns) -> Result<Columns, ChainError> {
        if self.len() > 1 {
            return self.solve(Question::Totals(&gains));
        }
        let leak = self.leak(0);
        gains.iter_mut().for_each(|column| column[0] /= leak);
        Ok(gains)
    }

    /// Takes the quicker way first, and the other if that fails.
    fn solve(&self, question: Question) -> Result<Columns, ChainError> {
        let incoming = (!Plan::is_one_front(self)).then(|| self.incoming());
        let iterate = || match &incoming {
            Some(incoming) => iterate::answer(self, incoming, question),
            None => iterate::answer(self, &self.incoming(), question),
        };
        let Some(plan) = Plan::new(self, incoming.as_ref(), None) else { return iterate() };
        if plan.work > QUICK_WORK
            && let Ok(answer) = iterate()
        {
            return Ok(answer);
        }
        self.eliminate(plan, question)
    }

    /// Works in `f64`, unless underflow changes the answer.
    fn eliminate(&self, mut plan: Plan, question: Question) -> Result<Columns, ChainError> {
        for _ in 0..=MAX_RESTARTS {
            let mut elimination = Elimination::new(self, &plan, 0.0);
            match elimination.answer(question) {
                Ok(answer) => {
                    let is_unmoved = || {
                        let raised = Elimination::new(self, &plan, UNDERFLOW).answer(question);
                        raised.is_ok_and(|raised| agree(&answer, &raised))
                    };
                    let is_finite = answer.iter().flatten().all(|number| number.is_finite());
                    if is_finite && (!elimination.met_tiny_rates || is_unmoved()) {
                        return Ok(answer);
                    }
                    break;
                }
                // A state that all but never reaches the later ones holds most of the mass.
                Err(Stuck(state)) => {
                    plan = Plan::new(self, plan.incoming, Some(state)).unwrap_or(plan)
                }
            }
        }
        tracing::debug!("rates underflow, so {} states need wider numbers", self.len());
        let answer = Elimination::new(self, &plan, Wide::default()).answer(question);
        answer.or(Err(ChainError::OutOfRange))
    }
}

fn agree(first: &Columns, second: &Columns) -> bool {
    let mut pairs = first.iter().flatten().zip(second.iter().flatten());
    pairs.all(|(a, b)| (a - b).abs() <= 1e-12 * a + 1e-200)
}
