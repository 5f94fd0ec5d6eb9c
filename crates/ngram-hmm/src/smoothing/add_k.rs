//! Add-k: every word is counted k more times after every context.

use super::{Rule, Seen, in_proportion};

pub(super) struct AddK {
    pub(super) k: f64,
    pub(super) outcomes: usize,
}

impl Rule for AddK {
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64 {
        if !seen.longest {
            // The shorter contexts stay uniform, which spreads the added counts evenly.
            return 1.0;
        }
        in_proportion(seen.counts, |_| self.k * self.outcomes as f64, shares)
    }
}
