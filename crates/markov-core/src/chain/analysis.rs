//! What a chain does in the long run.

use rayon::prelude::*;

use super::classes::{Partition, period};
use super::rows::pairwise_sum;
use super::solve::System;
use super::{Chain, ChainError};
use crate::StateId;

/// The most numbers in the table of [`Classes::absorption_by_state`].
const MAX_TABLE_ENTRIES: usize = 1 << 26;

/// A chain's communicating classes, from which its long-run behaviour follows.
///
/// ```
/// use markov_core::chain::Chain;
///
/// let ruin = Chain::from_transitions([("1", "0", 0.5), ("1", "2", 0.5), ("2", "1", 0.5), ("2", "3", 0.5)])?;
/// let classes = ruin.classes();
/// assert_eq!(classes.closed().count(), 2);
/// assert_eq!(classes.absorption_times()?[ruin.state("1")?.index()], 2.0);
/// # Ok::<(), markov_core::chain::ChainError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Classes<'a> {
    chain: &'a Chain,
    partition: Partition,
}

/// States that can all reach one another.
#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    classes: &'a Classes<'a>,
    number: usize,
}

/// The stationary distribution of one closed class. All other states have probability 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Stationary {
    /// The class's states in order, each with the share of time that is spent in it.
    pub probs: Vec<(StateId, f64)>,
}

impl Chain {
    /// Finds the communicating classes, in time proportional to the transitions.
    pub fn classes(&self) -> Classes<'_> {
        let partition = Partition::new(self.rows.len(), |state| self.rows.columns.get(state));
        tracing::debug!("found {} communicating classes", partition.len());
        Classes { chain: self, partition }
    }

    /// One stationary distribution for each closed class; see [`Classes::stationary`].
    ///
    /// # Errors
    ///
    /// As for [`Classes::stationary`].
    pub fn stationary(&self) -> Result<Vec<Stationary>, ChainError> {
        self.classes().stationary()
    }

    /// The expected number of steps from each state until one of `targets` is reached. It is
    /// infinite where they may never be, and where it is over 1e308.
    ///
    /// # Errors
    ///
    /// As for [`Classes::stationary`].
    pub fn hitting_times(&self, targets: &[StateId]) -> Result<Vec<f64>, ChainError> {
        let mut times = vec![f64::INFINITY; self.rows.len()];
        targets.iter().for_each(|target| times[target.index()] = 0.0);
        let onward = |state| if times[state] == 0.0 { &[] } else { self.rows.columns.get(state) };
        let stopped = Classes { chain: self, partition: Partition::new(self.rows.len(), onward) };
        stopped.fill_transient(std::slice::from_mut(&mut times), 1.0)?;
        Ok(times)
    }
}

impl Classes<'_> {
    /// The classes, in the order of their first states.
    pub fn iter(&self) -> impl Iterator<Item = Class<'_>> + Clone {
        self.partition.in_state_order().map(|number| Class { classes: self, number })
    }

    /// The classes that are never left, in the same order.
    pub fn closed(&self) -> impl Iterator<Item = Class<'_>> + Clone {
        self.iter().filter(Class::is_closed)
    }

    /// The class that holds `state`.
    pub fn of(&self, state: StateId) -> Class<'_> {
        Class { classes: self, number: self.partition.class_of[state.index()] as usize }
    }

    /// One stationary distribution for each closed class. No step subtracts, so even the smallest
    /// probabilities have nearly all their digits right.
    ///
    /// # Errors
    ///
    /// A class is too large to eliminate, and iteration does not converge on it.
    pub fn stationary(&self) -> Result<Vec<Stationary>, ChainError> {
        let solve = |class: &Class| {
            let probs = class.states().iter().copied().zip(class.system().stationary()?);
            Ok(Stationary { probs: probs.collect() })
        };
        let closed: Vec<_> = self.closed().collect();
        // A small chain is done before threads would have started.
        if self.chain.transition_count() < 1 << 14 {
            return closed.iter().map(solve).collect();
        }
        closed.par_iter().map(solve).collect::<Vec<_>>().into_iter().collect()
    }

    /// The probability of ending in each closed class, from the chain's start.
    ///
    /// # Errors
    ///
    /// As for [`stationary`](Self::stationary).
    pub fn absorption(&self) -> Result<Vec<f64>, ChainError> {
        if self.closed().nth(1).is_none() {
            return Ok(vec![1.0]);
        }
        let mut arrived = self.chain.start().to_vec();
        for class in self.transient().rev() {
            let entering: Vec<_> = class.members.iter().map(|at| arrived[at.index()]).collect();
            if entering.iter().any(|&mass| mass > 0.0) {
                for (from, visits) in class.visits(&entering)?.into_iter().enumerate() {
                    class.exits(from).for_each(|(to, prob)| arrived[to] += visits * prob);
                }
            }
        }
        let total = |class: Class| pairwise_sum(class.states(), |state| arrived[state.index()]);
        Ok(self.closed().map(total).collect())
    }

    /// For each closed class, the probability of ending in it from each state.
    ///
    /// # Errors
    ///
    /// As for [`stationary`](Self::stationary), or the table would have over 2²⁶ entries.
    pub fn absorption_by_state(&self) -> Result<Vec<Vec<f64>>, ChainError> {
        let (states, closed) = (self.chain.states().len(), self.closed().count());
        if closed == 1 {
            return Ok(vec![vec![1.0; states]]);
        }
        let entries = states.saturating_mul(closed);
        ChainError::check_size(entries, MAX_TABLE_ENTRIES, "absorption probabilities")?;
        let mut table = vec![vec![0.0; states]; closed];
        for (class, probs) in self.closed().zip(&mut table) {
            class.states().iter().for_each(|state| probs[state.index()] = 1.0);
        }
        self.fill_transient(&mut table, 0.0)?;
        Ok(table)
    }

    /// The expected number of steps from each state until a closed class is reached.
    ///
    /// # Errors
    ///
    /// As for [`stationary`](Self::stationary).
    pub fn absorption_times(&self) -> Result<Vec<f64>, ChainError> {
        let mut times = vec![0.0; self.chain.states().len()];
        self.fill_transient(std::slice::from_mut(&mut times), 1.0)?;
        Ok(times)
    }

    /// The classes that are left in the end, each after all those that it leads to.
    fn transient(&self) -> impl DoubleEndedIterator<Item = System<'_>> {
        let open = (0..self.partition.len()).filter(|&class| !self.partition.closed[class]);
        open.map(|class| self.partition.system(&self.chain.rows, class))
    }

    /// Given each column's values on the closed classes, sets every other state's to `step_cost`
    /// plus the expected value of the next state.
    fn fill_transient(&self, columns: &mut [Vec<f64>], step_cost: f64) -> Result<(), ChainError> {
        for class in self.transient() {
            let gains_of = |values: &Vec<f64>| {
                let exits = |from| class.exits(from).map(|(to, prob)| prob * values[to]);
                (0..class.len()).map(|from| step_cost + exits(from).sum::<f64>()).collect()
            };
            let mut gains: Vec<Vec<f64>> = columns.iter().map(gains_of).collect();
            // Any state of the class may come to the exit that leads to an infinite time.
            if gains.iter().flatten().any(|gain| gain.is_infinite()) {
                gains.iter_mut().for_each(|column| column.fill(f64::INFINITY));
            } else {
                gains = class.totals(gains)?;
            }
            for (values, totals) in columns.iter_mut().zip(gains) {
                class.members.iter().zip(totals).for_each(|(at, total)| values[at.index()] = total);
            }
        }
        Ok(())
    }
}

impl<'a> Class<'a> {
    /// The class's states, in order.
    pub fn states(&self) -> &'a [StateId] {
        self.classes.partition.members.get(self.number)
    }

    /// Whether the class is never left, so that its states are recurrent and not transient.
    pub fn is_closed(&self) -> bool {
        self.classes.partition.closed[self.number]
    }

    /// The number that divides the length of every return, or `None` for a state that is never
    /// returned to.
    pub fn period(&self) -> Option<usize> {
        period(&self.system()).or(self.is_closed().then_some(1))
    }

    fn system(&self) -> System<'a> {
        self.classes.partition.system(&self.classes.chain.rows, self.number)
    }
}

impl Stationary {
    /// Each state with the expected number of steps between two visits to it.
    pub fn return_times(&self) -> impl ExactSizeIterator<Item = (StateId, f64)> + Clone {
        self.probs.iter().map(|&(state, prob)| (state, prob.recip()))
    }

    /// The bits of information in each step that `chain` takes within this class.
    pub fn entropy_rate_bits(&self, chain: &Chain) -> f64 {
        let entropy = |state: StateId| {
            let row = chain.rows.values(state.index());
            // A probability near 1 has lost the digits that its logarithm needs; the others have them.
            let rest = || row.iter().filter(|&&p| p <= 0.75).sum::<f64>();
            row.iter().map(|&p| -p * if p > 0.75 { (-rest()).ln_1p() } else { p.ln() }).sum::<f64>()
        };
        pairwise_sum(&self.probs, |&(state, prob)| prob * entropy(state)) / std::f64::consts::LN_2
    }
}
