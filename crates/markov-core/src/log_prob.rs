//! Probabilities kept as logarithms.

use std::iter::Product;
use std::ops::{Div, Mul};

/// A probability or density held as its natural logarithm, so that it cannot underflow.
///
/// The operators act on the probability: `a * b` adds the logarithms.
///
/// ```
/// use markov_core::LogProb;
///
/// let tiny: LogProb = std::iter::repeat_n(LogProb::from_prob(0.1), 400).product();
/// assert_eq!(tiny.prob(), 0.0);
/// assert!(tiny.is_possible());
/// assert!((tiny.log10() + 400.0).abs() < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct LogProb(f64);

impl LogProb {
    /// Probability 0.
    pub const IMPOSSIBLE: Self = Self(f64::NEG_INFINITY);
    /// Probability 1.
    pub const CERTAIN: Self = Self(0.0);

    /// Wraps a natural logarithm.
    #[inline]
    pub const fn from_ln(ln: f64) -> Self {
        Self(ln)
    }

    /// Converts a base-10 logarithm.
    #[inline]
    pub const fn from_log10(log10: f64) -> Self {
        Self(log10 * std::f64::consts::LN_10)
    }

    /// Takes the logarithm of a probability.
    #[inline]
    pub fn from_prob(prob: f64) -> Self {
        Self(prob.ln())
    }

    /// The natural logarithm; minus infinity for probability 0.
    #[inline]
    pub const fn ln(self) -> f64 {
        self.0
    }

    /// The base-10 logarithm.
    #[inline]
    pub const fn log10(self) -> f64 {
        self.0 / std::f64::consts::LN_10
    }

    /// The plain probability, which underflows to 0 below about 1e-324.
    #[inline]
    pub fn prob(self) -> f64 {
        self.0.exp()
    }

    /// Whether the probability is above 0, by however little.
    #[inline]
    pub const fn is_possible(self) -> bool {
        self.0 > f64::NEG_INFINITY
    }

    /// The sum of the two probabilities.
    #[inline]
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        let (high, low) = if self >= other { (self, other) } else { (other, self) };
        if low.is_possible() { Self(high.0 + (low.0 - high.0).exp().ln_1p()) } else { high }
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "logarithms add")]
impl Mul for LogProb {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "logarithms subtract")]
impl Div for LogProb {
    type Output = Self;

    /// An impossible event stays impossible under any condition, so this is never NaN.
    #[inline]
    fn div(self, other: Self) -> Self {
        if self.is_possible() { Self(self.0 - other.0) } else { self }
    }
}

impl Product for LogProb {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::CERTAIN, Mul::mul)
    }
}
