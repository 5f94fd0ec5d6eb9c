//! The choices behind a model.

use crate::error::{Error, Result};
use crate::{Smoothing, Unit};

/// The longest n-gram that a model may hold.
pub const MAX_ORDER: usize = 8;

/// How to count and smooth. The default is an open trigram model over words, with modified
/// Kneser-Ney smoothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The n of the n-grams, from 1 to [`MAX_ORDER`].
    pub order: usize,
    /// How lines of text are cut into tokens.
    pub unit: Unit,
    /// How counts become probabilities.
    pub smoothing: Smoothing,
    /// Leaves no probability for unknown words, unless `<unk>` was itself counted.
    pub closed: bool,
    /// From unigrams up: drops the n-grams seen at most this often. The last threshold holds for
    /// the orders above it. Dropped words are counted as `<unk>`.
    pub prune: Vec<u64>,
    /// The bytes to work in, beyond which temporary files are used. The model is the same.
    pub memory: Option<usize>,
    /// Takes a blank line for an empty sentence, instead of skipping it.
    pub blank_lines: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (unit, smoothing, prune) = (Unit::Words, Smoothing::KneserNey, Vec::new());
        Self { order: 3, unit, smoothing, closed: false, prune, memory: None, blank_lines: false }
    }
}

impl Options {
    /// Checks that the options are in range, as [`Counter::new`](crate::Counter::new) does.
    ///
    /// # Errors
    ///
    /// The order, the pruning thresholds or the smoothing's k are not.
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_ORDER).contains(&self.order) {
            Err(Error::Order(self.order))
        } else if self.prune.len() > self.order || !self.prune.is_sorted() {
            Err(Error::Pruning)
        } else {
            self.smoothing.check()
        }
    }

    /// The least count at which an n-gram of `order` stays in the model.
    pub(crate) fn least_count(&self, order: usize) -> u64 {
        match self.prune.get(order - 1).or(self.prune.last()) {
            None | Some(0) => 0,
            Some(threshold) => threshold.saturating_add(1),
        }
    }
}
