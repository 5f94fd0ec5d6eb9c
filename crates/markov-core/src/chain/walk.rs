//! Following a chain: along a given path, in distribution, and at random.

use nalgebra::RowDVector;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::bands::Bands;
use super::model::MAX_DENSE_STATES;
use super::rows::normalized;
use super::{Chain, ChainError};
use crate::{LogProb, StateId, huge_pages};

/// The most multiplications that [`Chain::distribution_after`] will make: some minutes' worth.
const MAX_STEP_WORK: usize = 1 << 38;

/// How many multiplications a matrix product makes in the time that a sparse step makes one.
const PRODUCT_SPEEDUP: usize = 32;

/// The fewest steps for which it pays to lay a large chain out in bands.
const SWEEPS: usize = 16;

/// The name of the state that ends a sequence although it has transitions.
const END: &str = "</s>";

impl Chain {
    /// The probability that the chain begins with these states.
    pub fn log_prob(&self, path: &[StateId]) -> LogProb {
        let first = path.first().map_or(1.0, |first| self.start()[first.index()]);
        LogProb::from_prob(first) * self.log_prob_given_first(path)
    }

    /// The probability that the rest of `path` follows its first state.
    pub fn log_prob_given_first(&self, path: &[StateId]) -> LogProb {
        // One logarithm serves for as many factors as can be multiplied without underflow.
        let (mut total, mut product) = (LogProb::CERTAIN, 1.0);
        for step in path.windows(2) {
            let prob = self.transition(step[0], step[1]);
            if product * prob < f64::MIN_POSITIVE {
                total = total * LogProb::from_prob(std::mem::replace(&mut product, 1.0));
            }
            product *= prob;
        }
        total * LogProb::from_prob(product)
    }

    /// The probability of each state, `steps` steps after the start.
    ///
    /// # Errors
    ///
    /// The chain is so large, and the steps are so many, that this would take many minutes.
    pub fn distribution_after(&self, steps: usize) -> Result<Vec<f64>, ChainError> {
        let len = self.states().len();
        let stepping = steps.saturating_mul(self.transition_count() + len);
        let squaring = (len <= MAX_DENSE_STATES)
            .then(|| len.saturating_pow(3) / PRODUCT_SPEEDUP * steps.max(2).ilog2() as usize)
            .filter(|&squaring| squaring.saturating_add(1 << 10) < stepping);
        ChainError::check_size(squaring.unwrap_or(stepping), MAX_STEP_WORK, "multiplications")?;
        Ok(normalized(match squaring {
            Some(_) => self.after_squaring(steps)?,
            None => self.after_stepping(steps),
        }))
    }

    /// Steps from the states that have any mass, until those are so many that sweeps are quicker.
    fn after_stepping(&self, steps: usize) -> Vec<f64> {
        let (len, mut probs) = (self.rows.len(), huge_pages::collect(self.start().iter().copied()));
        let mut next = huge_pages::filled(0.0, len);
        for left in (1..=steps).rev() {
            let is_spread = || probs.iter().filter(|&&mass| mass > 0.0).count() > len / 4;
            let is_due = left >= SWEEPS && (steps - left).is_multiple_of(SWEEPS);
            if len > MAX_DENSE_STATES && is_due && is_spread() {
                return self.after_sweeping(left, probs, next);
            }
            for (from, &mass) in probs.iter().enumerate().filter(|&(_, &mass)| mass > 0.0) {
                let row = self.rows.values(from);
                if row.is_empty() {
                    next[from] += mass;
                } else if row.len() == next.len() {
                    next.iter_mut().zip(row).for_each(|(next, prob)| *next += mass * prob);
                } else {
                    self.rows.row(from).for_each(|(to, prob)| next[to as usize] += mass * prob);
                }
            }
            std::mem::swap(&mut probs, &mut next);
            next.fill(0.0);
        }
        probs
    }

    fn after_sweeping(&self, steps: usize, mut probs: Vec<f64>, mut next: Vec<f64>) -> Vec<f64> {
        let bands = Bands::new(self.rows.len(), |from| {
            let stays = self.rows.values(from).is_empty().then_some((from as u32, 1.0));
            self.rows.row(from).chain(stays)
        });
        for _ in 0..steps {
            next.par_chunks_mut(bands.width).enumerate().for_each_init(
                Vec::new,
                |sums, (band, next)| {
                    next.copy_from_slice(&bands.inflows(band, &probs, sums)[..next.len()]);
                },
            );
            std::mem::swap(&mut probs, &mut next);
        }
        probs
    }

    fn after_squaring(&self, mut steps: usize) -> Result<Vec<f64>, ChainError> {
        let (mut probs, mut power) = (RowDVector::from_row_slice(self.start()), self.to_matrix()?);
        while steps > 0 {
            if steps % 2 == 1 {
                probs *= &power;
            }
            steps /= 2;
            if steps > 0 {
                power = &power * &power;
                // Squaring doubles any excess in a row's sum, so rounding must not leave one.
                let sums = power.column_sum();
                power.column_iter_mut().for_each(|mut column| column.component_div_assign(&sums));
            }
        }
        Ok(probs.data.into())
    }

    /// Tells whether a sequence stops at a state.
    pub(super) fn ends_at(&self) -> impl Fn(StateId) -> bool + Copy {
        let end = self.states().id(END);
        move |state| Some(state) == end || self.rows.values(state.index()).is_empty()
    }

    /// Prepares to draw random walks.
    ///
    /// ```
    /// use markov_core::{chain::Chain, generator};
    ///
    /// let chain = Chain::from_transitions([("a", "b", 1.0), ("b", "a", 1.0)])?.starting_in("b")?;
    /// let walk: Vec<_> = chain.sampler().walk(&mut generator(7)).take(3).collect();
    /// assert_eq!(walk, chain.path(["b", "a", "b"])?);
    /// # Ok::<(), markov_core::chain::ChainError>(())
    /// ```
    pub fn sampler(&self) -> Sampler<'_> {
        let rows = (0..self.rows.len()).map(|state| self.rows.values(state));
        let transitions = rows.flat_map(running_sums).collect();
        Sampler { chain: self, start: running_sums(self.start()).collect(), transitions }
    }
}

fn running_sums(probs: &[f64]) -> impl Iterator<Item = f64> {
    probs.iter().scan(0.0, |sum, prob| {
        *sum += prob;
        Some(*sum)
    })
}

/// Draws random walks from a [`Chain`], each step by a binary search among running sums.
#[derive(Clone, Debug)]
pub struct Sampler<'a> {
    chain: &'a Chain,
    start: Vec<f64>,
    transitions: Vec<f64>,
}

impl Sampler<'_> {
    /// A walk from the start. It ends only at a state that has no transitions or is named `</s>`.
    pub fn walk(&self, rng: &mut impl Rng) -> impl Iterator<Item = StateId> {
        let (ends_at, targets) = (self.chain.ends_at(), &self.chain.rows.columns);
        let mut draw = move |sums: &[f64]| {
            let point = rng.random::<f64>() * sums[sums.len() - 1];
            sums[..sums.len() - 1].partition_point(|&sum| sum <= point)
        };
        let mut state = None;
        std::iter::from_fn(move || {
            state = Some(StateId(match state {
                None => draw(&self.start) as u32,
                Some(from) if ends_at(from) => return None,
                Some(from) => {
                    let row = targets.range(from.index());
                    targets.items[row.start + draw(&self.transitions[row])]
                }
            }));
            state
        })
    }
}
