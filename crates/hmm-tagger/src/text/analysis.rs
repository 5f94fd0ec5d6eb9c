//! One tagger's findings for one record.

use markov_core::io::composed;

use super::formats::Piece;
use super::record::{Fault, Record, excerpt};
use super::{Format, PipelineOptions};
use crate::{Column, TagError, TagId, Tagger, Tagging, Words, Worker};

pub(super) struct Analysis<'a> {
    worker: Worker<'a>,
    given: Vec<Option<TagId>>,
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
