//! Keeping plain weights within a float's range, and knowing when that has failed.
//!
//! A column is rescaled by a power of two, which is exact, and only when its peak has drifted far
//! from 1. A weight that falls near the end of the range all the same is dropped, which makes the
//! sum a lower bound. Raising such weights instead gives an upper bound, and where the two agree
//! nothing that mattered was lost.

use super::{Real, Underflow, zip_lanes};

/// What a pass does with weights below the floor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Lower,
    Upper,
}

/// The running scale of one sequence's forward pass.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scale {
    /// The sum of the steps' shifts.
    pub(super) shift: f64,
    /// The power of two that has been divided out.
    exponent: i64,
    /// The last column's sum.
    pub(super) sum: f64,
    /// Some weight may have been dropped.
    pub(super) lossy: bool,
    /// A whole column vanished, so only logarithms can tell the sum.
    pub(super) failed: bool,
}

impl Scale {
    /// Brings a new column into range, and returns the factor that it was multiplied by.
    #[inline(always)]
    pub(super) fn settle<F: Real>(
        &mut self,
        column: &mut [F],
        known: Underflow,
        bound: Bound,
    ) -> F {
        if known != Underflow::Harmless {
            self.apply_floor(column, known, bound);
        }
        let peak = F::peak_exponent(column);
        if (-F::RANGE / 6..=F::RANGE / 50).contains(&peak) {
            return F::ONE;
        }
        if !(-F::RANGE * 11 / 20..F::RANGE).contains(&peak) {
            self.failed = true;
            return F::ONE;
        }
        self.exponent += i64::from(peak);
        let factor = F::power_of_two(-peak);
        for weight in column {
            *weight *= factor;
        }
        factor
    }

    #[inline(always)]
    fn apply_floor<F: Real>(&mut self, column: &mut [F], known: Underflow, bound: Bound) {
        let floor = F::power_of_two(-F::RANGE * 9 / 10);
        // A zero is a true one if no weight before it was so small that an arc could round it off.
        let (zero_is_true, safe) = match known {
            Underflow::LeastWeight(least)
                if least > F::power_of_two(-F::RANGE * 2 / 3).to_f64() =>
            {
                (true, F::from_f64(floor.to_f64() / least.min(1.0)))
            }
            _ => (false, floor),
        };
        let low = if bound == Bound::Upper { floor } else { F::ZERO };
        let mut lossy = false;
        for weight in column {
            lossy |= (*weight < safe) & !(zero_is_true & (*weight == F::ZERO));
            *weight = if *weight < floor { low } else { *weight };
        }
        self.lossy |= lossy;
    }

    /// The logarithm of the sum over all paths.
    #[inline(always)]
    pub(super) fn total(&self) -> f64 {
        self.shift + self.exponent as f64 * std::f64::consts::LN_2 + self.sum.ln()
    }

    /// Whether this lower bound and an upper one are equal but for rounding.
    pub(super) fn agrees_with<F: Real>(&self, upper: &Self) -> bool {
        let ratio = upper.sum / self.sum * ((upper.exponent - self.exponent) as f64).exp2();
        !upper.failed && F::from_f64(1.0 + (ratio - 1.0) / 64.0) <= F::ONE
    }
}

/// Turns a column's forward weights into posteriors, and makes its backward weights ready for the
/// step back, given the factor by which the column was rescaled.
#[inline(always)]
pub(super) fn smooth<F: Real>(forward: &mut [F], backward: &mut [F], factor: F) {
    zip_lanes(forward, backward, |past, future| past * future);
    // The future of a state that was never reached has no bound, and could overflow.
    zip_lanes(
        backward,
        forward,
        |future, share| if share > F::ZERO { future * factor } else { F::ZERO },
    );
}
