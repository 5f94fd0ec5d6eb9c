//! One thread's use of a tagger.

use markov_core::LogProb;

use crate::allowed::Allowed;
use crate::model::Decoder;
use crate::search::{Query, Search};
use crate::{ExplainedWord, Explanation, TagError, TagId, Tagger, Tagging, WordBuffer, Words};

/// The most taggings that can be asked for at once.
pub const MAX_K: usize = 10_000;

/// The most tags that those taggings may hold together.
const MAX_K_BEST_TAGS: usize = 100_000_000;

/// Borrows a [`Tagger`] and owns the scratch space, so that it allocates nothing once warm.
///
/// Each call takes `given`, the tags that some words already have. They are kept, whatever the
/// lexicon says, and inform the choice of the others. Words past its end are free, so `&[]` gives
/// none.
///
/// ```
/// use hmm_tagger::{Column, Corpus, Method, Tagger, TrainOptions, WordBuffer};
///
/// let mut corpus = Corpus::new(Column::Upos);
/// corpus.push([("dogs", "NOUN"), ("bark", "VERB")])?;
/// let tagger = Tagger::train(&corpus, &TrainOptions::new(Method::Baseline))?;
/// let (mut worker, mut buffer) = (tagger.worker(), WordBuffer::default());
/// let noun = tagger.tags().id("NOUN");
/// let (tags, confidences) = worker.confidence(buffer.fill(["dogs", "bark"]), &[None, noun])?;
/// assert_eq!((Some(tags[1]), confidences[1]), (noun, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Worker<'a> {
    decoder: Box<dyn Decoder + 'a>,
    buffer: WordBuffer,
    constraints: Constraints<'a>,
    search: Search,
}

/// What the lexicon and the given tags say about the words in hand.
struct Constraints<'a> {
    tagger: &'a Tagger,
    allowed: Allowed,
    /// Words whose only legal tags are unknown to the model. It tags them freely, to no effect.
    imposed: Vec<(usize, TagId)>,
}

impl Constraints<'_> {
    /// Takes up one sentence or a batch, and returns its words as the model must see them.
    #[inline]
    fn prepare<'w>(
        &mut self,
        words: Words<'w>,
        given: &[Option<TagId>],
        buffer: &'w mut WordBuffer,
    ) -> Words<'w> {
        let words = words.normalized(|word| self.tagger.model.knows(word), buffer);
        self.allowed.clear();
        self.imposed.clear();
        if self.tagger.legal.is_some() || !given.is_empty() {
            self.gather(words, given);
        }
        words
    }

    fn gather(&mut self, words: Words<'_>, given: &[Option<TagId>]) {
        let Tagger { legal, learned_tags, .. } = self.tagger;
        let lexicon = legal.as_ref().map(|legal| (legal.words.finder(), legal.tags.view()));
        for position in 0..words.len() {
            let listed = || {
                lexicon.and_then(|(finder, rows)| {
                    Some(rows.get(finder.get(words, position)? as usize))
                })
            };
            let tags = match given.get(position) {
                Some(Some(tag)) if tag.index() < self.tagger.tags().len() => {
                    std::slice::from_ref(tag)
                }
                _ => listed().unwrap_or_default(),
            };
            self.allowed.push(tags.iter().copied().filter(|tag| tag.index() < *learned_tags));
            self.imposed.extend(
                tags.first().filter(|tag| tag.index() >= *learned_tags).map(|&tag| (position, tag)),
            );
        }
    }

    #[inline]
    fn impose(&self, tags: &mut [TagId]) {
        self.imposed.iter().for_each(|&(position, tag)| tags[position] = tag);
    }

    /// Holds each imposed word to the tag in `best`, so that taggings differ where it shows.
    fn settle(&mut self, best: &[TagId]) {
        if !self.imposed.is_empty() {
            let (older, mut imposed) =
                (std::mem::take(&mut self.allowed), self.imposed.iter().peekable());
            for (position, &tag) in best.iter().enumerate() {
                let held = imposed.next_if(|imposed| imposed.0 == position).map(|_| tag);
                self.allowed
                    .push(older.at(position).unwrap_or_default().iter().copied().chain(held));
            }
        }
    }
}

impl<'a> Worker<'a> {
    pub(crate) fn new(tagger: &'a Tagger) -> Self {
        let (allowed, imposed, buffer, search) = Default::default();
        let constraints = Constraints { tagger, allowed, imposed };
        Self { decoder: tagger.model.decoder(), buffer, constraints, search }
    }

    /// The tagger that it works for.
    pub fn tagger(&self) -> &'a Tagger {
        self.constraints.tagger
    }

    /// The best tag for each word.
    ///
    /// # Errors
    ///
    /// The model is unsmoothed, and gives the sentence probability 0.
    #[inline]
    pub fn best(
        &mut self,
        words: Words<'_>,
        given: &[Option<TagId>],
    ) -> Result<&[TagId], TagError> {
        let (words, tags) =
            (self.constraints.prepare(words, given, &mut self.buffer), &mut self.search.tags);
        tags.clear();
        if !words.is_empty() {
            self.decoder.best(words, &self.constraints.allowed, tags)?;
        }
        self.constraints.impose(tags);
        Ok(tags)
    }

    /// Appends to `tags` the [`best`](Self::best) tags of several sentences, which end after `ends`
    /// of the `words`. With a few hundred words at a time, this is the fastest way to tag.
    ///
    /// # Errors
    ///
    /// As for [`best`](Self::best). The tags of the sentences before that one have been appended.
    ///
    /// # Panics
    ///
    /// `ends` falls somewhere, or does not finish with the number of words.
    pub fn best_each(
        &mut self,
        words: Words<'_>,
        ends: &[usize],
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        assert!(ends.is_sorted() && ends.last().map_or(0, |&end| end) == words.len(), "wrong ends");
        if let Some(decoder) = self.decoder.batched().filter(|_| !words.is_empty()) {
            let (words, first) =
                (self.constraints.prepare(words, &[], &mut self.buffer), tags.len());
            decoder.best_together(words, ends, &self.constraints.allowed, tags);
            self.constraints.impose(&mut tags[first..]);
            return Ok(());
        }
        let mut start = 0;
        for &end in ends {
            tags.extend_from_slice(self.best(words.part(start..end), &[])?);
            start = end;
        }
        Ok(())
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
        self.ask(words, given, Query::Confidence)?;
        Ok((&self.search.tags, &self.search.confidences))
    }

    /// Up to `k` ways to tag the sentence, best first.
    ///
    /// # Errors
    ///
    /// As for [`best`](Self::best), or `k` is over [`MAX_K`], or the taggings would hold over 100
    /// million tags.
    pub fn k_best(
        &mut self,
        words: Words<'_>,
        given: &[Option<TagId>],
        k: usize,
    ) -> Result<&[Tagging], TagError> {
        self.ask(words, given, Query::KBest(k))?;
        Ok(&self.search.taggings[..self.search.found])
    }

    pub(crate) fn explain(mut self, words: Words<'_>, k: usize) -> Result<Explanation, TagError> {
        self.ask(words, &[], Query::Explain(k.max(1)))?;
        let (tagger, Search { cells, taggings, mut emissions, .. }) = (self.tagger(), self.search);
        let column = |((word, cells), &chosen): ((&str, _), _)| {
            let (known, notes) = (tagger.knows(word), Vec::new());
            ExplainedWord { word: word.into(), known, cells, chosen, notes }
        };
        let mut columns: Vec<_> =
            words.iter().zip(cells).zip(&taggings[0].tags).map(column).collect();
        let words = self.constraints.prepare(words, &[], &mut self.buffer);
        let Constraints { allowed, imposed, .. } = &self.constraints;
        for &(position, tag) in imposed {
            columns[position].cells.iter_mut().for_each(|cell| cell.tag = tag);
            let after = columns.get_mut(position + 1).into_iter().flat_map(|next| &mut next.cells);
            after.for_each(|cell| cell.from = Some(tag));
            columns[position].notes.push("the lexicon gives it a tag that the model lacks".into());
        }
        for (position, column) in columns.iter_mut().enumerate() {
            let names = |tags: &[TagId]| {
                tags.iter().map(|&tag| tagger.tags().name(tag)).collect::<Vec<_>>()
            };
            column.notes.extend(
                allowed
                    .at(position)
                    .map(|tags| format!("the lexicon allows {}", names(tags).join(", "))),
            );
        }
        if !words.is_empty() {
            self.decoder.notes(words, allowed, tagger.tags(), &mut |position, note| {
                columns[position].notes.push(note)
            });
        }
        emissions.resize(taggings.len(), 0.0);
        Ok(Explanation { columns, taggings, emissions, generative: tagger.method().is_hmm() })
    }

    fn ask(
        &mut self,
        words: Words<'_>,
        given: &[Option<TagId>],
        query: Query,
    ) -> Result<(), TagError> {
        let Self { decoder, buffer, constraints, search } = self;
        let words = constraints.prepare(words, given, buffer);
        (search.query, search.found) = (query, 0);
        search.tags.clear();
        search.confidences.clear();
        if let Query::KBest(k) | Query::Explain(k) = query {
            let most = MAX_K.min(MAX_K_BEST_TAGS / words.len().max(1));
            if k > most {
                return Err(TagError::TooManyTaggings { most });
            }
            if words.is_empty() {
                search.taggings.clear();
                search.taggings.push(Tagging {
                    tags: Vec::new(),
                    posterior: LogProb::CERTAIN,
                    score: 0.0,
                });
                search.found = k.min(1);
            }
        }
        if words.is_empty() {
            return Ok(());
        }
        let wants_best = matches!(query, Query::Confidence) || !constraints.imposed.is_empty();
        if wants_best {
            decoder.best(words, &constraints.allowed, &mut search.tags)?;
            constraints.settle(&search.tags);
        }
        decoder.search(words, &constraints.allowed, search)?;
        constraints.impose(&mut search.tags);
        search.taggings[..search.found]
            .iter_mut()
            .for_each(|tagging| constraints.impose(&mut tagging.tags));
        Ok(())
    }
}
