//! The numbers on a trellis's arcs.

use fearless_simd::{Simd, SimdFloat, SimdFloatElement, f32x8, f64x4};

/// The logarithm of a weight: scores add along a path, and higher is better.
pub trait Score: bytemuck::Pod + PartialOrd + std::fmt::Debug + Send + Sync {
    /// The score of weight 0.
    const IMPOSSIBLE: Self;
    /// The score of weight 1.
    const ZERO: Self;

    /// The sum, which is impossible if either part is.
    fn plus(self, other: Self) -> Self;

    /// The same number as an `f64`.
    fn to_f64(self) -> f64;

    /// Moves a column's best score to 0 if this type is too narrow for a whole path's, and
    /// returns what was taken off.
    #[inline(always)]
    #[doc(hidden)]
    fn recenter(_column: &mut [Self]) -> f64 {
        0.0
    }
}

/// A score that can also hold plain weights, as sums over paths need: `f32` or `f64`.
pub trait Real: Score + SimdFloatElement {
    /// A vector of half a cache line, for columns narrower than the processor's own.
    #[doc(hidden)]
    type Half<S: Simd>: SimdFloat<S, Element = Self>;

    /// The number 1.
    const ONE: Self;
    /// The smallest normal number is 2 to the minus this.
    #[doc(hidden)]
    const RANGE: i32;

    /// The nearest number to `value`.
    fn from_f64(value: f64) -> Self;

    /// 2 to the power `exponent`, which must lie within [`RANGE`](Self::RANGE) of 0.
    #[doc(hidden)]
    fn power_of_two(exponent: i32) -> Self;

    /// The exponent of the largest of some weights; below `-RANGE` if all are 0.
    #[doc(hidden)]
    fn peak_exponent(weights: &[Self]) -> i32;

    /// e to this power.
    fn exp(self) -> Self;

    /// The natural logarithm.
    fn ln(self) -> Self;
}

/// The place of the first highest score.
#[inline(always)]
pub(super) fn first_best<S: Score>(scores: &[S]) -> usize {
    let mut best = (0, S::IMPOSSIBLE);
    for (state, &score) in scores.iter().enumerate() {
        best = if score > best.1 { (state, score) } else { best };
    }
    best.0
}

/// Subtracts the best score from all, unless none is possible, and returns it.
#[inline(always)]
pub(super) fn subtract_best<S: Score + std::ops::Neg<Output = S>>(scores: &mut [S]) -> Option<S> {
    let best = *scores.get(first_best(scores)).filter(|&&best| best > S::IMPOSSIBLE)?;
    scores.iter_mut().for_each(|score| *score = score.plus(-best));
    Some(best)
}

macro_rules! score {
    ($type:ty, $impossible:expr, $narrow:literal, |$a:ident, $b:ident| $plus:expr) => {
        impl Score for $type {
            const IMPOSSIBLE: Self = $impossible;
            const ZERO: Self = 0 as Self;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                let ($a, $b) = (self, other);
                $plus
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn recenter(column: &mut [Self]) -> f64 {
                if $narrow { subtract_best(column).map_or(0.0, Self::to_f64) } else { 0.0 }
            }
        }
    };
    ($type:ty) => {
        score!($type, Self::MIN, true, |a, b| match a.min(b) {
            Self::MIN => Self::MIN,
            _ => a.saturating_add(b),
        });
    };
}

score!(f64, Self::NEG_INFINITY, false, |a, b| a + b);
score!(f32, Self::NEG_INFINITY, true, |a, b| a + b);
score!(i32);
score!(i16);

macro_rules! real {
    ($type:ty, $bits:ty, $half:ident) => {
        impl Real for $type {
            type Half<S: Simd> = $half<S>;

            const ONE: Self = 1.0;
            const RANGE: i32 = 1 - Self::MIN_EXP;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn power_of_two(exponent: i32) -> Self {
                let biased = (exponent + Self::RANGE + 1) as $bits;
                Self::from_bits((biased << (Self::MANTISSA_DIGITS - 1)) as _)
            }

            #[inline(always)]
            fn peak_exponent(weights: &[Self]) -> i32 {
                // Weights order as their bits do, and an integer maximum is vectorised.
                let mut peak = <$bits>::MIN;
                for weight in weights {
                    peak = peak.max(weight.to_bits() as $bits);
                }
                (peak >> (Self::MANTISSA_DIGITS - 1)) as i32 - Self::RANGE - 1
            }

            #[inline(always)]
            fn exp(self) -> Self {
                self.exp()
            }

            #[inline(always)]
            fn ln(self) -> Self {
                self.ln()
            }
        }
    };
}

real!(f64, i64, f64x4);
real!(f32, i32, f32x8);
