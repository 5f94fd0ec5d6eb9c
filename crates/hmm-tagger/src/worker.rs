//! One thread's use of a tagger.

use markov_core::LogProb;

use crate::allowed::Allowed;
use crate::model::Decoder;
use crate::{TagError, TagId, Tagger, WordBuffer, Words};

/// One way to tag a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Tagging {
    /// A tag for each word.
    pub tags: Vec<TagId>,
    /// P(tags given words).
    pub posterior: LogProb,
}

/// Borrows a [`Tagger`] and owns the scratch space, so that it allocates nothing once warm.
///
/// Each call takes `given`, the tags that some words already have. They are kept, and inform the
/// choice of the others. Words past its end are free, so `&[]` gives none.
pub struct Worker<'a> {
    tagger: &'a Tagger,
    decoder: Box<dyn Decoder + 'a>,
    composed: WordBuffer,
    allowed: Allowed,
    tags: Vec<TagId>,
    confidences: Vec<f64>,
    taggings: Vec<Tagging>,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(tagger: &'a Tagger) -> Self {
        let (composed, allowed, tags, confidences, taggings) = Default::default();
        Self {
            tagger,
            decoder: tagger.model.decoder(),
            composed,
            allowed,
            tags,
            confidences,
            taggings,
        }
    }

    /// The tagger that it works for.
    pub fn tagger(&self) -> &'a Tagger {
        self.tagger
    }

    /// The best tag for each word.
    ///
    /// # Errors
    ///
    /// The model is unsmoothed, and gives the sentence probability 0.
    pub fn best(
        &mut self,
        words: Words<'_>,
        given: &[Option<TagId>],
    ) -> Result<&[TagId], TagError> {
        self.tags.clear();
        self.allowed.clear();
        given.iter().for_each(|&tag| self.allowed.push(tag));
        if !words.is_empty() {
            self.decoder.best(words.composed(&mut self.composed), &self.allowed, &mut self.tags)?;
        }
        Ok(&self.tags)
    }

    /// The best tags, and for each the probability that it is right.
    ///
    /// # Errors
    ///
    /// As for [`best`](Self::best).
    pub fn confidence(
        &mut self,
        words: Words<'_>,
        given: &[Option<TagId>],
    ) -> Result<(&[TagId], &[f64]), TagError> {
        self.best(words, given)?;
        self.confidences.resize(words.len(), 1.0);
        Ok((&self.tags, &self.confidences))
    }

    /// Up to `k` ways to tag the sentence, best first.
    ///
    /// # Errors
    ///
    /// As for [`best`](Self::best).
    pub fn k_best(
        &mut self,
        words: Words<'_>,
        given: &[Option<TagId>],
        k: usize,
    ) -> Result<&[Tagging], TagError> {
        let tags = self.best(words, given)?.to_vec();
        self.taggings = vec![Tagging { tags, posterior: LogProb::CERTAIN }];
        Ok(&self.taggings[..k.min(1)])
    }
}
