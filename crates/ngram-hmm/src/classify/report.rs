//! How well a classifier does on labelled texts.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Classifier, Examples};

/// A classifier's results on labelled texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The results for each label that was given or predicted.
    pub labels: BTreeMap<String, LabelScores>,
}

/// The results for one label. A share of nothing is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LabelScores {
    /// How many texts have the label.
    pub texts: u64,
    /// How many were predicted to have it.
    pub predicted: u64,
    /// How many were rightly predicted to have it.
    pub correct: u64,
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl LabelScores {
    /// The share of the label's predictions that are right.
    pub fn precision(self) -> f64 {
        share(self.correct, self.predicted)
    }

    /// The share of the label's texts that were found.
    pub fn recall(self) -> f64 {
        share(self.correct, self.texts)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(self) -> f64 {
        share(2 * self.correct, self.predicted + self.texts)
    }
}

impl Report {
    /// The number of texts.
    pub fn texts(&self) -> u64 {
        self.labels.values().map(|label| label.texts).sum()
    }

    /// The share of texts that got the right label.
    pub fn accuracy(&self) -> f64 {
        share(self.labels.values().map(|label| label.correct).sum(), self.texts())
    }
}

impl Classifier {
    /// Compares the predictions for `examples` with their labels.
    pub fn evaluate(&self, examples: &Examples) -> Report {
        let mut report = Report::default();
        for (label, texts) in examples.by_label() {
            let predicted = texts.par_chunks(256).map_init(
                || self.predictor(),
                |predictor, texts| {
                    predictor.predict(texts.iter().map(String::as_str)).collect::<Vec<_>>()
                },
            );
            report.labels.entry(label.clone()).or_default().texts = texts.len() as u64;
            for prediction in predicted.collect::<Vec<_>>().concat() {
                let scores = report.labels.entry(prediction.label.into()).or_default();
                scores.predicted += 1;
                scores.correct += u64::from(prediction.label == label);
            }
        }
        report
    }
}
