//! Logarithms in fixed point.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use bytemuck::{Pod, Zeroable};
use markov_core::LogProb;

/// The decimal places that a [`Weight`] keeps.
pub(crate) const DECIMALS: u32 = 7;
pub(crate) const UNITS: u32 = 10_u32.pow(DECIMALS);

/// A base-10 logarithm to seven decimal places. Unlike a float it passes through an ARPA file
/// unchanged, and its sums do not depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Weight(pub(crate) i32);

impl Weight {
    pub(crate) const ONE: Self = Self(0);
    pub(crate) const NEVER: Self = Self(i32::MIN);
    /// ARPA files write this logarithm, or a lower one, for probability 0.
    pub(crate) const NEVER_LOG10: f64 = -99.0;

    #[inline]
    pub(crate) fn from_log10(log10: f64) -> Self {
        let units = log10 * f64::from(UNITS);
        if log10 > Self::NEVER_LOG10 {
            Self((units + 0.5_f64.copysign(units)) as i32)
        } else {
            Self::NEVER
        }
    }

    #[inline]
    pub(crate) fn from_prob(prob: f64) -> Self {
        Self::from_log10(prob.ln() * std::f64::consts::LOG10_E)
    }

    /// The weight for adding up. Whole numbers add exactly in an `f64`, and infinity stays.
    #[inline]
    pub(crate) fn wide(self) -> Total {
        Total(if self == Self::NEVER { f64::NEG_INFINITY } else { self.0.into() })
    }
}

/// A sum of weights, which is a product of probabilities.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Total(f64);

impl Total {
    #[inline]
    pub(crate) fn log_prob(self) -> LogProb {
        LogProb::from_ln(self.0 * (std::f64::consts::LN_10 / f64::from(UNITS)))
    }

    #[inline]
    pub(crate) fn prob(self) -> f64 {
        self.log_prob().prob()
    }
}

impl Add for Total {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Total {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sum for Total {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), Add::add)
    }
}
