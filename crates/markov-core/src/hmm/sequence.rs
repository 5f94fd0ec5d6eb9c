//! What is known about one run of a model.

use super::HmmError;
use crate::{StateId, SymbolId};

/// What sequences are made of: a symbol, a count, or one coordinate of a vector.
pub trait Observation: Copy + PartialEq + Send + Sync {
    /// Stands where something was emitted but is not known: NaN, or an integer type's `MAX`.
    const MISSING: Self;

    /// Whether this is [`MISSING`](Self::MISSING), or a NaN.
    #[inline]
    #[expect(clippy::eq_op, reason = "only a NaN differs from itself")]
    fn is_missing(self) -> bool {
        self == Self::MISSING || self != self
    }
}

macro_rules! observation {
    ($missing:expr => $($type:ty),+) => {
        $(impl Observation for $type {
            const MISSING: Self = $missing;
        })+
    };
}

observation!(Self(u32::MAX) => SymbolId);
observation!(Self::NAN => f32, f64);
// Narrower integers have no value to spare.
observation!(Self::MAX => u32, u64, usize, i32, i64);

/// Observations, and any states that are known. A slice, array or `Vec` converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a, O> {
    /// The observations in order; vectors lie end to end.
    pub observations: &'a [O],
    /// Either empty, or an entry for each state that the sequence passes through.
    pub pins: &'a [Option<StateId>],
}

impl<'a, O> Sequence<'a, O> {
    /// A sequence whose paths must pass through the given states.
    pub fn pinned(observations: &'a [O], pins: &'a [Option<StateId>]) -> Self {
        Self { observations, pins }
    }
}

impl<'a, O, T: AsRef<[O]> + ?Sized> From<&'a T> for Sequence<'a, O> {
    #[inline]
    fn from(observations: &'a T) -> Self {
        Self { observations: observations.as_ref(), pins: &[] }
    }
}

/// [`Hmm::check`](super::Hmm::check) for an alphabet of `symbols` symbols.
///
/// # Errors
///
/// A symbol is neither in the alphabet nor [`MISSING`](Observation::MISSING).
#[inline]
#[doc(hidden)]
pub fn check_symbols(observations: &[SymbolId], symbols: usize) -> Result<(), HmmError> {
    let is_stray = |symbol: &SymbolId| symbol.0.wrapping_add(1) > symbols as u32;
    // A scan that never stops early is vectorised.
    if !observations.iter().fold(false, |found, symbol| found | is_stray(symbol)) {
        return Ok(());
    }
    let position = observations.iter().position(is_stray).unwrap_or_default();
    let cause = format!("is symbol number {}, outside the alphabet", observations[position].0);
    Err(HmmError::Observation { position, cause })
}
