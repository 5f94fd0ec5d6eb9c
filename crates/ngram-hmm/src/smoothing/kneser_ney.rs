//! Modified Kneser-Ney: equation 26 of Chen and Goodman (1998).

use std::io;

use super::{Method, Rule, Seen, Statistics};

pub(super) static METHOD: Method = Method {
    aliases: &["kn", "modified-kneser-ney"],
    ..Method::new("kneser-ney", |statistics, _| Ok(Box::new(Discounts::new(statistics)?)))
};

/// For an order whose counts are too few or too odd to give discounts.
const FALLBACK: [f64; 4] = [0.0, 0.5, 1.0, 1.5];

/// For each order, what is taken from a count of 0, 1, 2, and 3 or more.
struct Discounts(Vec<[f64; 4]>);

/// A context that longer ones back off to counts the different words before each n-gram.
#[inline]
fn adjusted(seen: Seen<'_>) -> impl Iterator<Item = u64> {
    (0..seen.counts.len())
        .map(move |at| seen.predecessors.get(at).map_or(seen.counts[at], |&words| words.into()))
}

impl Discounts {
    fn new(statistics: &Statistics) -> io::Result<Self> {
        let (mut all, mut fallen_back) = (Vec::new(), Vec::new());
        for order in 1..=statistics.order() {
            let mut with_count = [0_u64; 6];
            statistics.for_each_context(order, |seen| {
                adjusted(seen).for_each(|count| with_count[count.min(5) as usize] += 1);
                Ok(())
            })?;
            let n = with_count.map(|ngrams| ngrams as f64);
            let y = n[1] / (n[1] + 2.0 * n[2]);
            let discount =
                |count: usize| count as f64 - (count + 1) as f64 * y * n[count + 1] / n[count];
            let mut discounts = [0.0, discount(1), discount(2), discount(3)];
            if !discounts[1..].iter().all(|&discount| discount > 0.0) {
                discounts = FALLBACK;
                fallen_back.push(order.to_string());
            }
            tracing::debug!(order, discounts = ?discounts[1..], "discounting");
            all.push(discounts);
        }
        if !fallen_back.is_empty() {
            tracing::warn!(
                "the counts give no Kneser-Ney discounts for order {}; took 0.5, 1 and 1.5",
                fallen_back.join(", ")
            );
        }
        Ok(Self(all))
    }
}

impl Rule for Discounts {
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64 {
        let (discounts, total) = (&self.0[seen.order - 1], adjusted(seen).sum::<u64>());
        if total == 0 {
            return 1.0;
        }
        let (scale, mut taken) = (1.0 / total as f64, 0.0);
        for (share, count) in shares.iter_mut().zip(adjusted(seen)) {
            let discount = discounts[count.min(3) as usize];
            *share = (count as f64 - discount) * scale;
            taken += discount;
        }
        taken * scale
    }
}
