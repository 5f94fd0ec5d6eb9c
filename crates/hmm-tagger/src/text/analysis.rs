//! One tagger's findings for one record.

use markov_core::io::composed;

use super::formats::Piece;
use super::record::{Fault, Record, excerpt};
use super::{Format, PipelineOptions};
use crate::{Column, Span, TagError, TagId, Tagger, Tagging, Words, Worker};

pub(super) struct Analysis<'a> {
    worker: Worker<'a>,
    given: Vec<Option<TagId>>,
    /// The words of a group of records, the ends of their sentences, and their tags.
    group: (Vec<Span>, Vec<usize>, Vec<TagId>),
    /// How many of those tags have been used.
    used: usize,
    pub(super) column: Column,
    /// Each tag as the output format writes it.
    pub(super) labels: Vec<Piece>,
    /// The best tag of each word.
    pub(super) tags: Vec<TagId>,
    /// The probability of each of those; empty unless asked for.
    pub(super) confidences: Vec<f64>,
    /// The best taggings of each sentence; empty unless asked for.
    pub(super) taggings: Vec<Vec<Tagging>>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(tagger: &'a Tagger, output: Format) -> Self {
        let label = output.syntax().label;
        Self {
            worker: tagger.worker(),
            given: Vec::new(),
            group: Default::default(),
            used: 0,
            column: tagger.column(),
            labels: tagger.tags().names().map(|tag| Piece::new(&label(tag))).collect(),
            tags: Vec::new(),
            confidences: Vec::new(),
            taggings: Vec::new(),
        }
    }

    pub(super) fn name(&self, tag: TagId) -> &'a str {
        self.worker.tagger().tags().name(tag)
    }

    /// Finds at once the best tags of records that are next to be [`run`](Self::run), if their
    /// words lie in `block`. A sentence that fails, and those after it, are left for then.
    pub(super) fn run_ahead(&mut self, records: &[Record], block: &str) {
        let (words, ends, tags) = &mut self.group;
        words.clear();
        ends.clear();
        tags.clear();
        self.used = 0;
        for record in records.iter().take_while(|record| record.unescaped.is_empty()) {
            ends.extend(record.ends.iter().map(|end| words.len() + end));
            words.extend_from_slice(&record.words[..record.ends.last().map_or(0, |&end| end)]);
        }
        let _ = self.worker.best_each(Words::new(block, words), ends, tags);
    }

    /// `keeps` says whether the record's own tags are kept.
    pub(super) fn run(
        &mut self,
        record: &Record,
        text: &str,
        options: &PipelineOptions,
        keeps: bool,
    ) -> Result<(), Fault> {
        self.tags.clear();
        self.confidences.clear();
        self.taggings.clear();
        self.given.clear();
        let start = self.used;
        self.used += record.ends.last().map_or(0, |&end| end);
        if let Some(found) = self.group.2.get(start..self.used).filter(|found| !found.is_empty()) {
            self.tags.extend_from_slice(found);
            return Ok(());
        }
        if keeps {
            self.read_given(record, text)?;
        }
        for sentence in record.sentences() {
            let words = Words::new(text, &record.words[sentence.clone()]);
            let given = self.given.get(sentence.clone()).unwrap_or_default();
            let failed = |error: TagError| Fault::new(record.offset(sentence.start), error);
            if options.confidence {
                let (tags, confidences) = self.worker.confidence(words, given).map_err(failed)?;
                self.tags.extend_from_slice(tags);
                self.confidences.extend_from_slice(confidences);
            } else {
                self.tags.extend_from_slice(self.worker.best(words, given).map_err(failed)?);
            }
            if let Some(k) = options.nbest {
                self.taggings.push(self.worker.k_best(words, given, k).map_err(failed)?.to_vec());
            }
        }
        Ok(())
    }

    /// Whether the tagger has every tag that the record gives.
    pub(super) fn has_tags_of(&mut self, record: &Record, text: &str) -> bool {
        self.read_given(record, text).is_ok()
    }

    fn read_given(&mut self, record: &Record, text: &str) -> Result<(), Fault> {
        let tags = self.worker.tagger().tags();
        for word in 0..record.tags.len() {
            let id = record.tag(text, word, self.column).map(|tag| {
                tags.id(&composed(tag)).ok_or_else(|| {
                    let cause = format!("the model has no tag {} to keep", excerpt(tag));
                    Fault::new(record.offset(word), cause)
                })
            });
            self.given.push(id.transpose()?);
        }
        Ok(())
    }
}
