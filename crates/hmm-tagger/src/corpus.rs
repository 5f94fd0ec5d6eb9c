//! Tagged sentences held in memory, for training.

use std::cmp::Reverse;
use std::ops::Range;

use markov_core::Alphabet;

use crate::rows::Rows;
use crate::words::normalized;
use crate::{Column, TagId, Tagset, TrainError};

/// Tagged sentences, with each distinct word and tag stored once.
///
/// ```
/// use hmm_tagger::{Column, Corpus};
///
/// let mut corpus = Corpus::new(Column::Upos);
/// corpus.push([("Dogs", "NOUN"), ("bark", "VERB")])?;
/// assert_eq!((corpus.sentence_count(), corpus.token_count(), corpus.tags().len()), (1, 2, 2));
/// # Ok::<(), hmm_tagger::TrainError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) column: Column,
    /// The distinct words, normalised, in the order of first mention.
    pub(crate) words: Alphabet,
    pub(crate) tags: Tagset,
    /// Each token's number in `words`.
    pub(crate) tokens: Vec<u32>,
    /// Each token's tag.
    pub(crate) labels: Vec<TagId>,
    /// Where each sentence starts in `tokens`, then where the last one ends. None is empty.
    pub(crate) bounds: Vec<usize>,
    /// The other column's tags and each token's tag there, if every token has one.
    pub(crate) other: Option<(Tagset, Vec<TagId>)>,
    /// Sentences without tags, as numbers in `words`.
    pub(crate) untagged: Rows<u32>,
}

impl Corpus {
    /// A corpus with no sentences, whose tags belong in `column`.
    pub fn new(column: Column) -> Self {
        let (words, tags, tokens, labels) = Default::default();
        Self {
            column,
            words,
            tags,
            tokens,
            labels,
            bounds: vec![0],
            other: None,
            untagged: Rows::default(),
        }
    }

    /// Adds a sentence of words with their tags. An empty one is ignored.
    ///
    /// # Errors
    ///
    /// The corpus would have over [`MAX_TAGS`](crate::MAX_TAGS) tags. The sentence is then left out.
    pub fn push(
        &mut self,
        sentence: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<(), TrainError> {
        let start = self.tokens.len();
        self.other = None;
        let added = sentence.into_iter().try_for_each(|(word, tag)| {
            self.labels.push(crate::tags::intern(&mut self.tags, tag.as_ref())?);
            self.tokens.push(self.words.intern(&normalized(word.as_ref())));
            Ok(())
        });
        if added.is_err() {
            self.tokens.truncate(start);
            self.labels.truncate(start);
        } else if self.tokens.len() > start {
            self.bounds.push(self.tokens.len());
        }
        added
    }

    /// Adds a sentence without tags. A corpus of nothing else trains a tagger by Baum-Welch, given
    /// a [lexicon](crate::TrainOptions::lexicon); beside tagged sentences it is not used.
    pub fn push_untagged(&mut self, words: impl IntoIterator<Item: AsRef<str>>) {
        self.untagged
            .push(words.into_iter().map(|word| self.words.intern(&normalized(word.as_ref()))));
    }

    /// The tagged sentences, with words and tags numbered by falling frequency, so that what is in
    /// use most lies close together.
    pub(crate) fn ranked(&self) -> Self {
        let (words, tokens) = ranked(&self.words, &self.tokens);
        let (tags, labels) = ranked(&self.tags, &self.labels);
        let (bounds, other) = (self.bounds.clone(), self.other.clone());
        Self {
            column: self.column,
            words,
            tags,
            tokens,
            labels,
            bounds,
            other,
            untagged: Rows::default(),
        }
    }

    /// The column that the tags belong in.
    pub fn column(&self) -> Column {
        self.column
    }

    /// The tags, in the order of first mention.
    pub fn tags(&self) -> &Tagset {
        &self.tags
    }

    /// The number of tagged sentences.
    pub fn sentence_count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The number of tagged tokens.
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    /// The number of tokens in untagged sentences.
    pub fn untagged_count(&self) -> usize {
        self.untagged.items().len()
    }

    /// Each sentence's words with their tags.
    pub fn sentences(
        &self,
    ) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = (&str, &str)> + Clone> {
        self.ranges().map(|range| {
            range.map(|at| (self.words.name(self.tokens[at]), self.tags.name(self.labels[at])))
        })
    }

    /// Where each sentence lies in `tokens` and `labels`.
    pub(crate) fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        self.bounds.windows(2).map(|bounds| bounds[0]..bounds[1])
    }
}

/// Renumbers the names that occur in `text`. Equally frequent ones keep their order.
fn ranked<Id>(names: &Alphabet<Id>, text: &[Id]) -> (Alphabet<Id>, Vec<Id>)
where
    Id: Copy + From<u32> + Into<u32>,
{
    let mut counts = vec![0_usize; names.len()];
    text.iter().for_each(|&id| counts[id.into() as usize] += 1);
    let mut order: Vec<usize> = (0..names.len()).filter(|&old| counts[old] > 0).collect();
    order.sort_by_key(|&old| Reverse(counts[old]));
    let (mut ranked, mut new_ids) = (Alphabet::new(), vec![Id::from(0); names.len()]);
    for old in order {
        new_ids[old] = ranked.intern(names.name(Id::from(old as u32)));
    }
    (ranked, text.iter().map(|&id| new_ids[id.into() as usize]).collect())
}
