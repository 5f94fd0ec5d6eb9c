//! What a smoothing's file fills in.

use std::io;
use std::ops::RangeInclusive;

use super::{Seen, Statistics};

/// Makes the rule, from the counts and from k if the smoothing has one.
type Fit = fn(&Statistics, f64) -> io::Result<Box<dyn Rule>>;

/// All that is particular to a smoothing.
pub(super) struct Method {
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    /// What k may be.
    pub(super) range: RangeInclusive<f64>,
    pub(super) fit: Fit,
}

impl Method {
    pub(super) const fn new(name: &'static str, fit: Fit) -> Self {
        Self { name, aliases: &[], range: 0.0..=1.0, fit }
    }
}

pub(crate) trait Rule {
    /// Sets the probability that each word gets from this context alone, and returns the rest,
    /// which is left to the shorter context. `shares` starts as zeros.
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64;
}

/// Shares in proportion to the counts, as if `reserve` had been counted for the shorter context.
pub(super) fn in_proportion(
    counts: &[u64],
    reserve: impl FnOnce(f64) -> f64,
    shares: &mut [f64],
) -> f64 {
    let total = counts.iter().sum::<u64>() as f64;
    let reserve = reserve(total);
    for (share, &count) in shares.iter_mut().zip(counts) {
        *share = count as f64 / (total + reserve);
    }
    reserve / (total + reserve)
}
