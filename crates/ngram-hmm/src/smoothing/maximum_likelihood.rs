//! Relative frequencies.

use super::{Method, Rule, Seen, in_proportion};

pub(super) static METHOD: Method = Method {
    aliases: &["ml", "mle", "none"],
    ..Method::new("maximum-likelihood", |_, _| Ok(Box::new(MaximumLikelihood)))
};

struct MaximumLikelihood;

impl Rule for MaximumLikelihood {
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64 {
        in_proportion(seen.counts, |_| 0.0, shares)
    }
}
