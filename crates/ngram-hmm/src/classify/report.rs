//! How well a classifier does on labelled texts.

use std::collections::BTreeMap;

use markov_core::LabelScore;
use rayon::prelude::*;

use super::{Classifier, Examples};

/// A classifier's results on labelled texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The results for each label that was given or predicted.
    pub labels: BTreeMap<String, LabelScore>,
}

impl Report {
    /// The number of texts.
    pub fn texts(&self) -> u64 {
        self.labels.values().map(|label| label.gold).sum()
    }

    /// The share of texts that got the right label, and 0 if there are none.
    pub fn accuracy(&self) -> f64 {
        let correct: u64 = self.labels.values().map(|label| label.correct).sum();
        correct as f64 / self.texts().max(1) as f64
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
            report.labels.entry(label.clone()).or_default().gold = texts.len() as u64;
            for prediction in predicted.collect::<Vec<_>>().concat() {
                let scores = report.labels.entry(prediction.label.into()).or_default();
                scores.predicted += 1;
                scores.correct += u64::from(prediction.label == label);
            }
        }
        report
    }
}
