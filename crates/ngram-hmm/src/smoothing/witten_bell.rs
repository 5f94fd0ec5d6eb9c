//! Witten-Bell: something new is as likely as it has been, once for each different word.

use super::{Method, Rule, Seen, in_proportion};

pub(super) static METHOD: Method =
    Method { aliases: &["wb"], ..Method::new("witten-bell", |_, _| Ok(Box::new(WittenBell))) };

struct WittenBell;

impl Rule for WittenBell {
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64 {
        let different = seen.counts.iter().filter(|&&count| count > 0).count();
        in_proportion(seen.counts, |_| different as f64, shares)
    }
}
