//! Deleted interpolation, as in TnT: each n-gram is taken out of the counts, and votes for the
//! order that then predicts its last word best.

use std::io;

use super::{Method, Rule, Seen, Statistics, in_proportion};
use crate::MAX_ORDER;

pub(super) static METHOD: Method = Method {
    aliases: &["interpolation"],
    ..Method::new("deleted-interpolation", |statistics, _| Ok(Box::new(Votes::new(statistics)?)))
};

/// The weight of each order in the mixture, from the uniform distribution at 0.
struct Votes([f64; MAX_ORDER + 1]);

impl Votes {
    fn new(statistics: &Statistics) -> io::Result<Self> {
        // One vote each to begin with keeps every word possible.
        let (mut votes, mut best) = ([1.0; MAX_ORDER + 1], None);
        let uniform = [1.0 / statistics.outcomes as f32, 0.0];
        for order in 1..=statistics.order() {
            best = statistics.derive(order, best, uniform, |seen, best| {
                let others = seen.counts.iter().sum::<u64>().saturating_sub(1).max(1) as f64;
                for ([ratio, winner], &count) in best.iter_mut().zip(seen.counts) {
                    let own = (count.saturating_sub(1) as f64 / others) as f32;
                    if own >= *ratio {
                        (*ratio, *winner) = (own, order as f32);
                    }
                    if seen.longest {
                        votes[*winner as usize] += count as f64;
                    }
                }
                Ok(())
            })?;
        }
        tracing::debug!(votes = ?votes[..=statistics.order()], "weighed the orders");
        Ok(Self(votes))
    }
}

impl Rule for Votes {
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64 {
        let odds = self.0[..seen.order].iter().sum::<f64>() / self.0[seen.order];
        in_proportion(seen.counts, |total| total * odds, shares)
    }
}
