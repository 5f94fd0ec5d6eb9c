//! Labelling texts.

use markov_core::LogProb;
use markov_core::io::composed;

use super::Classifier;
use crate::WordId;
use crate::model::{Batch, Passes};
use crate::weight::Total;

/// A text's likeliest label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction<'a> {
    /// The label. Ties go to the first in the order of their bytes.
    pub label: &'a str,
    /// Its probability, given the text.
    pub prob: f64,
}

/// Labels texts. It borrows a classifier and owns the scratch space, so give each thread one.
pub struct Predictor<'c> {
    classifier: &'c Classifier,
    batch: Batch,
    passes: Passes,
    /// For each text, its joint probability with the best label so far, that label, and the sum
    /// over the labels so far.
    best: Vec<(LogProb, u32, LogProb)>,
}

impl Classifier {
    /// A worker for labelling many texts.
    pub fn predictor(&self) -> Predictor<'_> {
        Predictor {
            classifier: self,
            batch: Batch::default(),
            passes: Passes::default(),
            best: Vec::new(),
        }
    }

    /// The likeliest label of one text.
    pub fn predict(&self, text: &str) -> Prediction<'_> {
        let mut predictor = self.predictor();
        predictor.weigh([text]);
        predictor.prediction(predictor.best[0])
    }
}

impl<'c> Predictor<'c> {
    /// The likeliest label of each text. A few hundred texts at a time go fastest.
    pub fn predict<'t>(
        &mut self,
        texts: impl IntoIterator<Item = &'t str>,
    ) -> impl Iterator<Item = Prediction<'c>> {
        self.weigh(texts);
        self.best.iter().map(|&best| self.prediction(best))
    }

    fn weigh<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) {
        let Self { classifier, batch, passes, best } = self;
        let texts: Vec<_> = texts.into_iter().map(composed).collect();
        batch.fill_plain(&classifier.models[0], texts.iter().map(|text| &**text));
        best.clear();
        best.resize(texts.len(), (LogProb::IMPOSSIBLE, 0, LogProb::IMPOSSIBLE));
        for ((_, examples, model), label) in classifier.classes().zip(0..) {
            let (scores, prior) =
                (passes.run(model, &batch.words), LogProb::from_prob(examples as f64));
            for ((span, _), (top, winner, sum)) in batch.lines.iter().zip(&mut *best) {
                // A token that no label has seen, or a text with no tokens, is no evidence.
                let scored = batch.words[span.clone()].iter().zip(&scores[span.clone()]);
                let known = scored.filter(|&(&word, _)| word != WordId::UNKNOWN && span.len() > 1);
                let joint = prior * known.map(|(_, &score)| score).sum::<Total>().log_prob();
                if joint > *top {
                    (*top, *winner) = (joint, label);
                }
                *sum = sum.plus(joint);
            }
        }
    }

    fn prediction(&self, (top, winner, sum): (LogProb, u32, LogProb)) -> Prediction<'c> {
        Prediction { label: self.classifier.labels.name(winner), prob: (top / sum).prob() }
    }
}
