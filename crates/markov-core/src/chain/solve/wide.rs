//! Numbers with a wider range than `f64`. Along a queue of a million places, the stationary
//! probabilities span hundreds of thousands of powers of ten.

/// 2²⁵⁶.
const BASE: f64 = f64::from_bits((1023 + 256) << 52);

/// `digits × BASE^scale`, with `digits` from 1 up to `BASE`, or zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wide {
    digits: f64,
    scale: i64,
}

impl Wide {
    pub(super) const ZERO: Self = Self { digits: 0.0, scale: i64::MIN / 2 };
    /// A number in the middle of a scale, so that those near it share that scale.
    pub(super) const MIDDLE: Self = Self { digits: f64::from_bits((1023 + 128) << 52), scale: 0 };

    #[inline]
    pub(super) fn new(mut digits: f64, mut scale: i64) -> Self {
        if digits == 0.0 {
            return Self::ZERO;
        }
        while digits < 1.0 {
            (digits, scale) = (digits * BASE, scale - 1);
        }
        while digits >= BASE && digits.is_finite() {
            (digits, scale) = (digits / BASE, scale + 1);
        }
        Self { digits, scale }
    }

    /// The sum of each number times its factor.
    #[inline]
    pub(super) fn dot(numbers: &[Self], factors: &[f64]) -> Self {
        let usual = numbers.first().map_or(0, |first| first.scale);
        let (mut sum, mut others) = (0.0, Self::ZERO);
        for (number, &factor) in numbers.iter().zip(factors) {
            if number.scale == usual {
                sum += number.digits * factor;
            } else {
                others = others.plus(Self::new(number.digits * factor, number.scale));
            }
        }
        others.plus(Self::new(sum, usual))
    }

    #[inline]
    pub(super) fn plus(self, other: Self) -> Self {
        let scale = self.scale.max(other.scale);
        Self::new(self.at_scale(scale) + other.at_scale(scale), scale)
    }

    #[inline]
    pub(super) fn over(self, divisor: f64) -> Self {
        let divisor = Self::new(divisor, 0);
        Self::new(self.digits / divisor.digits, self.scale - divisor.scale)
    }

    /// The number over `BASE^scale`, which may underflow or overflow.
    #[inline]
    pub(super) fn at_scale(self, scale: i64) -> f64 {
        let gap = (self.scale - scale).clamp(-6, 6);
        let factor = if gap < 0 { BASE.recip() } else { BASE };
        (0..gap.abs()).fold(self.digits, |digits, _| digits * factor)
    }

    /// Plain numbers in the same proportions.
    pub(super) fn proportions(numbers: &[Self]) -> Vec<f64> {
        let top = numbers.iter().map(|number| number.scale).max().unwrap_or_default();
        numbers.iter().map(|number| number.at_scale(top)).collect()
    }
}
