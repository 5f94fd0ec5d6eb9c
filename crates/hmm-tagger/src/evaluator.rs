//! Tagging gold sentences and keeping the score.

use markov_core::io::composed;

use crate::{Evaluation, Tagger, WordBuffer, Worker};

/// Tags sentences whose right tags are known, and adds them to an [`Evaluation`].
///
/// ```
/// use hmm_tagger::{Column, Corpus, Evaluator, Method, Tagger, TrainOptions};
///
/// let mut corpus = Corpus::new(Column::Upos);
/// corpus.push([("dogs", "NOUN"), ("bark", "VERB")])?;
/// let tagger = Tagger::train(&corpus, &TrainOptions::new(Method::Baseline))?;
/// let mut evaluator = Evaluator::new(&tagger);
/// evaluator.add([("dogs", Some("NOUN")), ("bark", Some("NOUN"))]);
/// assert_eq!(evaluator.evaluation().overall().accuracy(), Some(0.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Evaluator<'a> {
    worker: Worker<'a>,
    buffer: WordBuffer,
    gold: Vec<Option<u32>>,
    calibrates: bool,
    evaluation: Evaluation,
}

impl<'a> Evaluator<'a> {
    /// Starts with no sentences.
    pub fn new(tagger: &'a Tagger) -> Self {
        let evaluation =
            Evaluation { tags: tagger.tags().names().collect(), ..Evaluation::default() };
        let (buffer, gold) = Default::default();
        Self { worker: tagger.worker(), buffer, gold, calibrates: false, evaluation }
    }

    /// Whether to measure the [calibration error](Evaluation::calibration_error) too, which takes
    /// several times as long.
    #[must_use]
    pub fn calibrating(self, calibrates: bool) -> Self {
        Self { calibrates, ..self }
    }

    /// Tags one sentence. Words without a gold tag are context, and are not scored.
    pub fn add<'s>(&mut self, sentence: impl IntoIterator<Item = (&'s str, Option<&'s str>)>) {
        let Self { worker, buffer, gold, calibrates, evaluation } = self;
        gold.clear();
        let words = buffer.fill(sentence.into_iter().map(|(word, tag)| {
            gold.push(tag.map(|tag| evaluation.tags.intern(&composed(tag))));
            word
        }));
        if gold.iter().all(Option::is_none) {
            return;
        }
        let tagger = worker.tagger();
        let answer = match calibrates {
            true => worker.confidence(words, &[]),
            false => worker.best(words, &[]).map(|tags| (tags, &[][..])),
        };
        evaluation.impossible_sentences += u64::from(answer.is_err());
        let ((tags, confidences), mut all_right) = (answer.unwrap_or_default(), true);
        for (position, (word, gold)) in words.iter().zip(&*gold).enumerate() {
            let Some(gold) = *gold else { continue };
            let tag =
                tags.get(position).map_or_else(|| evaluation.tags.intern("_"), |&tag| tag.into());
            let confidence = confidences.get(position).copied();
            all_right &= evaluation.record(gold, tag, tagger.knows(word), confidence);
        }
        evaluation.sentences.add(all_right);
    }

    /// The tagger that is being scored.
    pub fn tagger(&self) -> &'a Tagger {
        self.worker.tagger()
    }

    /// The totals so far.
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }
}
