//! Add-k: every word is counted k more times after every context.

use super::{Method, Rule, Seen, in_proportion};

pub(super) static METHOD: Method = Method {
    aliases: &["laplace"],
    range: 1e-12..=1e12,
    ..Method::new("add-k", |statistics, k| Ok(Box::new(AddK { k, outcomes: statistics.outcomes })))
};

struct AddK {
    k: f64,
    outcomes: usize,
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
