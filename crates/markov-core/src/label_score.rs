//! Precision and recall.

/// How one label fared against the right answers.
///
/// ```
/// let score = markov_core::LabelScore { gold: 1, predicted: 4, correct: 1 };
/// assert_eq!((score.precision(), score.recall(), score.f1()), (Some(0.25), Some(1.0), 0.4));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelScore {
    /// How many items have the label.
    pub gold: u64,
    /// How many were given it.
    pub predicted: u64,
    /// How many were rightly given it.
    pub correct: u64,
}

impl LabelScore {
    /// The share of the label's predictions that are right, unless there are none.
    pub fn precision(self) -> Option<f64> {
        share(self.correct, self.predicted)
    }

    /// The share of the label's items that were found, unless there are none.
    pub fn recall(self) -> Option<f64> {
        share(self.correct, self.gold)
    }

    /// The harmonic mean of precision and recall, and 0 where nothing is right.
    pub fn f1(self) -> f64 {
        share(2 * self.correct, self.gold + self.predicted).unwrap_or_default()
    }
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
