//! The ways to share out probability. A new one is a file with a [`Rule`], and its lines here.

mod add_k;
mod deleted_interpolation;
mod kneser_ney;
mod maximum_likelihood;
mod witten_bell;

use std::{fmt, io};

use crate::estimate::{Seen, Statistics};

/// How counts become probabilities. Below, c is a count, C the sum of the counts after a context,
/// and V the number of words that can be predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Smoothing {
    /// Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM has it.
    #[default]
    KneserNey,
    /// c / (C + T), with the rest for the shorter context, where T different words followed.
    WittenBell,
    /// A fixed mixture of all orders, weighted by leaving each n-gram out in turn (Brants 2000).
    DeletedInterpolation,
    /// (c + k) / (C + kV).
    AddK(f64),
    /// c / C, so that what was not seen is impossible.
    MaximumLikelihood,
}

pub(crate) trait Rule {
    /// Sets the probability that each word gets from this context alone, and returns the rest,
    /// which is left to the shorter context. `shares` starts as zeros.
    fn share(&self, seen: Seen<'_>, shares: &mut [f64]) -> f64;
}

impl Smoothing {
    pub(crate) fn rule(self, statistics: &Statistics<'_>) -> io::Result<Box<dyn Rule>> {
        Ok(match self {
            Self::KneserNey => Box::new(kneser_ney::Discounts::new(statistics)?),
            Self::WittenBell => Box::new(witten_bell::WittenBell),
            Self::DeletedInterpolation => Box::new(deleted_interpolation::Votes::new(statistics)?),
            Self::AddK(k) => Box::new(add_k::AddK { k, outcomes: statistics.outcomes }),
            Self::MaximumLikelihood => Box::new(maximum_likelihood::MaximumLikelihood),
        })
    }
}

impl fmt::Display for Smoothing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KneserNey => formatter.write_str("kneser-ney"),
            Self::WittenBell => formatter.write_str("witten-bell"),
            Self::DeletedInterpolation => formatter.write_str("deleted-interpolation"),
            Self::AddK(k) => write!(formatter, "add-{k}"),
            Self::MaximumLikelihood => formatter.write_str("maximum-likelihood"),
        }
    }
}

/// Shares in proportion to the counts, as if `reserve` had been counted for the shorter context.
fn in_proportion(counts: &[u64], reserve: impl FnOnce(f64) -> f64, shares: &mut [f64]) -> f64 {
    let total = counts.iter().sum::<u64>() as f64;
    let reserve = reserve(total);
    for (share, &count) in shares.iter_mut().zip(counts) {
        *share = count as f64 / (total + reserve);
    }
    reserve / (total + reserve)
}
