//! Relative frequencies.

use super::{Rule, Seen, in_proportion};

pub(super) struct MaximumLikelihood;

impl Rule for MaximumLikelihood {
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64 {
        in_proportion(seen.counts, |_| 0.0, shares)
    }
}
