//! Tagging gold sentences and keeping the score.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::mpsc::{TrySendError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::{mem, thread};

use markov_core::io::composed;

use crate::rows::Rows;
use crate::text::Sentence;
use crate::{Evaluation, Tagger, WordBuffer, Worker};

/// Threads share out sentences in batches of about this many tokens.
const BATCH_TOKENS: usize = if cfg!(test) { 16 } else { 8192 };

/// Sentences on their way to a thread.
#[derive(Default)]
struct Batch {
    text: String,
    /// Where each word and its gold tag lie in `text`.
    sentences: Rows<(Range<usize>, Option<Range<usize>>)>,
}

impl Batch {
    fn push(&mut self, Sentence { words, tags, .. }: Sentence<'_>) {
        let mut keep = |part: &str| {
            self.text.push_str(part);
            self.text.len() - part.len()..self.text.len()
        };
        self.sentences
            .push(words.iter().zip(tags).map(|(word, tag)| (keep(word), tag.map(&mut keep))));
    }

    fn add_to(&self, evaluator: &mut Evaluator<'_>) {
        let text = |place: &Range<usize>| &self.text[place.clone()];
        for sentence in self.sentences.iter() {
            evaluator.add(sentence.iter().map(|(word, tag)| (text(word), tag.as_ref().map(text))));
        }
    }
}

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

    /// Adds the sentences that `read` gives its argument, on as many threads as rayon has. The
    /// reading thread tags a batch itself whenever the others are behind.
    pub(crate) fn add_all<R>(&mut self, read: impl FnOnce(&mut dyn FnMut(Sentence<'_>)) -> R) -> R {
        let (tagger, calibrates) = (self.tagger(), self.calibrates);
        let others = rayon::current_num_threads() - 1;
        let (sender, receiver) = sync_channel::<Batch>(2 * others);
        let receiver = Mutex::new(receiver);
        let work = || {
            let next = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
            let mut evaluator = Self::new(tagger).calibrating(calibrates);
            std::iter::from_fn(next).for_each(|batch| batch.add_to(&mut evaluator));
            evaluator.evaluation
        };
        thread::scope(|scope| {
            let (mut batch, mut threads) = (Batch::default(), Vec::new());
            let result = read(&mut |sentence| {
                batch.push(sentence);
                if batch.sentences.items().len() >= BATCH_TOKENS {
                    threads.extend((threads.len() < others).then(|| scope.spawn(work)));
                    if let Err(TrySendError::Full(batch)) = sender.try_send(mem::take(&mut batch)) {
                        batch.add_to(self);
                    }
                }
            });
            drop(sender);
            batch.add_to(self);
            for thread in threads {
                self.evaluation.merge(&thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            result
        })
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
