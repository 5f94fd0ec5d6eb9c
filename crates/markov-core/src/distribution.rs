//! Rows of probabilities.

use std::ops::Deref;

use rand::{Rng, RngExt};

/// How far from 1 a row's sum may be and still count as rounding.
const SUM_TOLERANCE: f64 = 1e-6;

/// What the numbers of a row are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Normalization {
    /// Probabilities, which must sum to within 1e-6 of 1.
    #[default]
    Probabilities,
    /// Counts or weights, with any positive sum.
    Weights,
}

/// Why a row of numbers is no distribution. The message reads on from the row's name.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum DistributionError {
    /// An entry is negative, infinite or NaN.
    #[error("holds {value}, which is no probability")]
    Entry {
        /// The entry's place in the row.
        index: usize,
        /// The entry.
        value: f64,
    },
    /// The row has the wrong sum.
    #[error("sums to {}, not 1", format!("{0:.11e}", .0).parse::<f64>().unwrap_or(*.0))]
    Sum(f64),
}

/// Checks `row` and scales it to sum to 1, returning the sum that it had.
///
/// A row of probabilities that is off by floating-point rounding alone keeps its exact values,
/// so saving and loading a model does not change it.
///
/// # Errors
///
/// An entry is negative or not finite, or the sum does not suit `normalization`. The row is then
/// left as it was.
pub fn normalize(row: &mut [f64], normalization: Normalization) -> Result<f64, DistributionError> {
    normalize_by(row, |value| value, normalization)
}

/// [`normalize`] for entries that each hold a probability.
#[doc(hidden)]
pub fn normalize_by<T>(
    row: &mut [T],
    prob: impl Fn(&mut T) -> &mut f64,
    normalization: Normalization,
) -> Result<f64, DistributionError> {
    let mut sum = 0.0;
    for (index, &mut value) in row.iter_mut().map(&prob).enumerate() {
        if !(0.0..f64::INFINITY).contains(&value) {
            return Err(DistributionError::Entry { index, value });
        }
        sum += value;
    }
    let (excess, rounding) = ((sum - 1.0).abs(), f64::EPSILON * (row.len() + 1) as f64);
    match normalization {
        Normalization::Probabilities if excess <= rounding => return Ok(sum),
        Normalization::Probabilities if excess <= SUM_TOLERANCE + rounding => {}
        Normalization::Weights if sum > 0.0 && sum.is_finite() => {}
        _ => return Err(DistributionError::Sum(sum)),
    }
    row.iter_mut().for_each(|entry| *prob(entry) /= sum);
    Ok(sum)
}

/// Probabilities of the outcomes `0..len`, which sum to 1. It dereferences to a slice.
///
/// ```
/// use markov_core::Distribution;
///
/// let coin = Distribution::from_weights(vec![3.0, 1.0])?;
/// assert_eq!(*coin, [0.75, 0.25]);
/// let error = Distribution::new(vec![0.5, 0.42]).unwrap_err();
/// assert_eq!(error.to_string(), "sums to 0.92, not 1");
/// # Ok::<(), markov_core::DistributionError>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub struct Distribution(Vec<f64>);

impl Distribution {
    /// Takes probabilities that sum to within 1e-6 of 1.
    ///
    /// # Errors
    ///
    /// As for [`normalize`].
    pub fn new(mut probs: Vec<f64>) -> Result<Self, DistributionError> {
        normalize(&mut probs, Normalization::Probabilities).map(|_| Self(probs))
    }

    /// Takes counts or weights and divides them by their sum.
    ///
    /// # Errors
    ///
    /// As for [`normalize`].
    pub fn from_weights(mut weights: Vec<f64>) -> Result<Self, DistributionError> {
        normalize(&mut weights, Normalization::Weights).map(|_| Self(weights))
    }

    /// Draws an outcome.
    pub fn sample(&self, rng: &mut impl Rng) -> usize {
        Self::draw(self.0.iter().copied().enumerate(), rng).unwrap_or_default()
    }

    /// Draws from outcomes whose probabilities sum to 1, without collecting them. Gives `None`
    /// if none is possible.
    pub fn draw<T>(outcomes: impl IntoIterator<Item = (T, f64)>, rng: &mut impl Rng) -> Option<T> {
        let mut left: f64 = rng.random();
        // Rounding may leave a sliver uncovered, which goes to the last possible outcome.
        let mut drawn = None;
        for (outcome, prob) in outcomes.into_iter().filter(|&(_, prob)| prob > 0.0) {
            drawn = Some(outcome);
            left -= prob;
            if left < 0.0 {
                break;
            }
        }
        drawn
    }
}

impl TryFrom<Vec<f64>> for Distribution {
    type Error = DistributionError;

    fn try_from(probs: Vec<f64>) -> Result<Self, Self::Error> {
        Self::new(probs)
    }
}

impl Deref for Distribution {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}
