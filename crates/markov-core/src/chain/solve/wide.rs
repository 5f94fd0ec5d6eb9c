//! Numbers with a wider range than `f64`. Along a queue of a million places, the stationary
//! probabilities span hundreds of thousands of powers of ten.

use std::ops::{Add, Div, Mul};

/// 2²⁵⁶.
const BASE: f64 = f64::from_bits((1023 + 256) << 52);

/// `digits × BASE^scale`, with `digits` from 1 up to `BASE`, or zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide {
    digits: f64,
    scale: i64,
}

impl Wide {
    /// A number in the middle of a scale, so that those near it share that scale.
    pub(super) const MIDDLE: Self = Self { digits: f64::from_bits((1023 + 128) << 52), scale: 0 };

    #[inline]
    fn new(mut digits: f64, mut scale: i64) -> Self {
        if digits == 0.0 {
            return Self::default();
        }
        while digits < 1.0 {
            (digits, scale) = (digits * BASE, scale - 1);
        }
        while digits >= BASE && digits.is_finite() {
            (digits, scale) = (digits / BASE, scale + 1);
        }
        Self { digits, scale }
    }

    pub(super) fn is_zero(self) -> bool {
        self.digits == 0.0
    }

    /// The sum of each number times its factor, as quick as a plain one while the scales agree.
    #[inline]
    pub(super) fn dot(numbers: &[Self], factors: &[f64]) -> Self {
        let usual = numbers.first().map_or(0, |first| first.scale);
        let (mut sum, mut others) = (0.0, Self::default());
        for (number, &factor) in numbers.iter().zip(factors) {
            if number.scale == usual {
                sum += number.digits * factor;
            } else {
                others = others + Self::new(number.digits * factor, number.scale);
            }
        }
        others + Self::new(sum, usual)
    }

    /// The nearest `f64`, which may be 0 or infinite.
    pub(super) fn narrow(self) -> f64 {
        self.at_scale(0)
    }

    /// Plain numbers in the same proportions.
    pub(super) fn proportions(numbers: &[Self]) -> Vec<f64> {
        let top = numbers.iter().map(|number| number.scale).max().unwrap_or_default();
        numbers.iter().map(|number| number.at_scale(top)).collect()
    }

    /// The number over `BASE^scale`.
    #[inline]
    fn at_scale(self, scale: i64) -> f64 {
        let gap = (self.scale - scale).clamp(-6, 6);
        let factor = if gap < 0 { BASE.recip() } else { BASE };
        (0..gap.abs()).fold(self.digits, |digits, _| digits * factor)
    }
}

impl Default for Wide {
    /// Zero, below every other scale.
    #[inline]
    fn default() -> Self {
        Self { digits: 0.0, scale: i64::MIN / 4 }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(number: f64) -> Self {
        Self::new(number, 0)
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (high, low) = if self.scale >= other.scale { (self, other) } else { (other, self) };
        match high.scale - low.scale {
            0 => Self::new(high.digits + low.digits, high.scale),
            1 => Self::new(high.digits + low.digits / BASE, high.scale),
            _ => high,
        }
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.digits * other.digits, self.scale + other.scale)
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new(self.digits / other.digits, self.scale - other.scale)
    }
}
