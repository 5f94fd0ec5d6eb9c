//! Estimating a chain from the sequences that it gave.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::rows::Rows;
use super::{Chain, ChainError};
use crate::{Alphabet, Distribution, Normalization, StateId};

/// Transitions among this many first states are counted in a plain table, which takes in all the
/// letters of most alphabets.
const TABLE_STATES: usize = 128;

/// The most transitions that pseudo-counts may bring about.
const MAX_SMOOTHED_TRANSITIONS: usize = 1 << 26;

/// How often sequences began in each state, and how often each state followed each other.
///
/// ```
/// use markov_core::chain::Counts;
///
/// let mut counts = Counts::default();
/// counts.add(["a", "b", "end"]);
/// counts.add(["a", "end"]);
/// let chain = counts.fit(0.0)?;
/// let end = chain.state("end")?;
/// assert_eq!(chain.transition(chain.state("a")?, end), 0.5);
/// assert_eq!(chain.transition(end, end), 1.0);
/// # Ok::<(), markov_core::chain::ChainError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Counts {
    states: Alphabet<StateId>,
    starts: Vec<f64>,
    table: Vec<[u64; TABLE_STATES]>,
    others: HashTable<([StateId; 2], u64)>,
}

/// A transition that was seen, and how well its probability is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The state that was left.
    pub from: StateId,
    /// The state that followed.
    pub to: StateId,
    /// How often.
    pub count: u64,
    /// The lower end of the confidence interval.
    pub low: f64,
    /// The upper end of the confidence interval.
    pub high: f64,
}

impl Counts {
    /// The states seen, numbered by first mention, as the fitted chain has them.
    pub fn states(&self) -> &Alphabet<StateId> {
        &self.states
    }

    /// Whether any state has followed another.
    pub fn has_transitions(&self) -> bool {
        !self.others.is_empty() || self.table.as_flattened().iter().any(|&count| count > 0)
    }

    /// The number of the state `name`, which is added if it is new.
    #[inline]
    pub fn add_state(&mut self, name: &str) -> StateId {
        let state = self.states.intern(name);
        if state.index() == self.starts.len() {
            self.starts.push(0.0);
            self.table.resize(self.starts.len().min(TABLE_STATES), [0; TABLE_STATES]);
        }
        state
    }

    /// Counts `count` sequences that began in `state`, which [`add_state`](Self::add_state) gave.
    pub fn add_start(&mut self, state: StateId, count: u64) {
        self.starts[state.index()] += count as f64;
    }

    /// Counts `count` steps between two states that [`add_state`](Self::add_state) gave.
    #[inline]
    pub fn add_transition(&mut self, from: StateId, to: StateId, count: u64) {
        if let Some(cell) = self.table.get_mut(from.index()).and_then(|row| row.get_mut(to.index()))
        {
            *cell += count;
        } else {
            self.add_other([from, to], count);
        }
    }

    fn add_other(&mut self, pair: [StateId; 2], count: u64) {
        let hash =
            |pair| foldhash::fast::FixedState::default().hash_one(bytemuck::cast::<_, u64>(pair));
        let entry = self.others.entry(hash(pair), |old| old.0 == pair, |old| hash(old.0));
        entry.or_insert((pair, 0)).get_mut().1 += count;
    }

    /// Counts a sequence of state names.
    pub fn add<S: AsRef<str>>(&mut self, sequence: impl IntoIterator<Item = S>) {
        let mut last = None;
        for name in sequence {
            let state = self.add_state(name.as_ref());
            self.follow(&mut last, state);
        }
    }

    /// Counts a sequence in which each letter is a state.
    pub fn add_letters(&mut self, letters: &str) {
        let (mut ascii, mut last) = ([None; 128], None);
        for letter in letters.chars() {
            let mut add = || self.add_state(letter.encode_utf8(&mut [0; 4]));
            let state = match ascii.get_mut(letter as usize) {
                Some(known) => *known.get_or_insert_with(add),
                None => add(),
            };
            self.follow(&mut last, state);
        }
    }

    #[inline]
    fn follow(&mut self, last: &mut Option<StateId>, state: StateId) {
        match last.replace(state) {
            Some(from) => self.add_transition(from, state, 1),
            None => self.add_start(state, 1),
        }
    }

    fn rows(&self) -> Rows {
        let in_table = self.table.iter().zip(0..).flat_map(|(row, from)| {
            row.iter().zip(0..).map(move |(&count, to)| (from, to, count as f64))
        });
        let others = self.others.iter().map(|&([from, to], count)| (from.0, to.0, count as f64));
        Rows::summed(self.states.len(), in_table.filter(|cell| cell.2 > 0.0).chain(others))
    }

    /// The likeliest chain, after adding `pseudo_count` to every start and transition. A state
    /// with no count at all, as when it was only ever seen last, absorbs.
    ///
    /// # Errors
    ///
    /// Nothing was counted, or `pseudo_count` is negative or would give over 2²⁶ transitions.
    pub fn fit(&self, pseudo_count: f64) -> Result<Chain, ChainError> {
        if pseudo_count > 0.0 {
            let all = self.states.len().saturating_pow(2);
            ChainError::check_size(all, MAX_SMOOTHED_TRANSITIONS, "smoothed transitions")?;
        }
        self.fit_among(pseudo_count, |_| self.states.ids())
    }

    /// Like [`fit`](Self::fit), where only a state's `successors` get pseudo-counts. In a chain
    /// of higher order, those are the histories that overlap its own.
    ///
    /// # Errors
    ///
    /// Nothing was counted, or `pseudo_count` is negative.
    pub fn fit_among<Successors: IntoIterator<Item = StateId>>(
        &self,
        pseudo_count: f64,
        successors: impl Fn(StateId) -> Successors,
    ) -> Result<Chain, ChainError> {
        ChainError::check_weight("the pseudo-count", pseudo_count)?;
        let (counts, mut rows, mut row) = (self.rows(), Rows::default(), Vec::new());
        for from in self.states.ids() {
            row.clear();
            row.extend(counts.row(from.index()));
            if pseudo_count > 0.0 {
                row.extend(successors(from).into_iter().map(|to| (to.0, pseudo_count)));
            }
            if row.is_empty() {
                row.push((from.0, 1.0));
            }
            rows.push_summed(&mut row);
        }
        let chain = Chain::from_rows(self.states.clone(), rows, Normalization::Weights)?;
        let starts = self.starts.iter().map(|count| count + pseudo_count).collect();
        chain.with_start(Distribution::from_weights(starts).or(Err(ChainError::Empty))?)
    }

    /// Wilson's score interval for each transition that was seen, from the counts alone. Unlike
    /// the estimate plus or minus its standard error, it is sound for rare and certain ones too.
    ///
    /// # Errors
    ///
    /// `level`, such as 0.95, is not between 0 and 1.
    pub fn intervals(&self, level: f64) -> Result<Vec<Estimate>, ChainError> {
        let fits = level > 0.0 && level < 1.0;
        ChainError::check_setting(fits, "the confidence level", "between 0 and 1", level)?;
        let (counts, z) = (self.rows(), normal_half_width(level));
        let estimates = self.states.ids().flat_map(|from| {
            let total: f64 = counts.values(from.index()).iter().sum();
            counts.row(from.index()).map(move |(to, count)| {
                let spread = z * (count * (total - count) / total + z * z / 4.0).sqrt();
                let end = |spread: f64| ((count + z * z / 2.0 + spread) / (total + z * z)).min(1.0);
                let (to, count) = (StateId(to), count as u64);
                Estimate { from, to, count, low: end(-spread), high: end(spread) }
            })
        });
        Ok(estimates.collect())
    }
}

/// The z for which a standard normal variable lies between -z and z with probability `level`.
fn normal_half_width(level: f64) -> f64 {
    // That probability is 2 φ(z) (z + z³/3 + z⁵/15 + …).
    let within = |z: f64| {
        let terms = (1..200)
            .scan(z, |term, n| Some(std::mem::replace(term, *term * z * z / f64::from(2 * n + 1))));
        terms.sum::<f64>() * (-z * z / 2.0).exp() * std::f64::consts::FRAC_2_PI.sqrt()
    };
    let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
        middle if within(middle) < level => (middle, high),
        middle => (low, middle),
    };
    (0..60).fold((0.0, 9.0), halve).1
}
