//! The methods, and the options of training.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Lexicon, TagId, Tagset, TrainError};

/// A way to learn a tagger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// A first-order chain whose weights are trained for P(tags given words): the most accurate.
    #[default]
    Crf,
    /// An HMM in which a tag depends on the two before it.
    Trigram,
    /// An HMM in which a tag depends on the one before it.
    Bigram,
    /// The baseline, then learned rules that rewrite a tag by its context.
    Brill,
    /// Each word's most frequent tag.
    Baseline,
    /// An HMM that was written by hand, whose states are the tags. It is loaded, not trained.
    Handwritten,
}

impl Method {
    /// Every method that can be trained.
    pub const ALL: [Self; 5] =
        [Self::Crf, Self::Trigram, Self::Bigram, Self::Brill, Self::Baseline];

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Crf => "crf",
            Self::Trigram => "trigram",
            Self::Bigram => "bigram",
            Self::Brill => "brill",
            Self::Baseline => "baseline",
            Self::Handwritten => "handwritten",
        }
    }

    pub(crate) const fn is_hmm(self) -> bool {
        matches!(self, Self::Trigram | Self::Bigram | Self::Handwritten)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// How to train. The defaults suit every language.
#[derive(Clone, Copy, Default)]
pub struct TrainOptions<'a> {
    /// The method.
    pub method: Method,
    /// Seeds the random choices of `crf`.
    pub seed: u64,
    /// Passes over the corpus, in place of the method's own number.
    pub passes: Option<usize>,
    /// The legal tags of words. The model keeps it and obeys it.
    pub lexicon: Option<&'a Lexicon>,
    /// The tag that `baseline` and `brill` first give unknown words, in place of the commonest tag of rare words.
    pub unknown_tag: Option<&'a str>,
    /// Makes `bigram` and `trigram` plain counting, with P(word given tag) = C(word, tag) / C(tag).
    /// A sentence with an unknown word or an unseen run of tags is then impossible.
    pub unsmoothed: bool,
    /// The most rules that `brill` learns, in place of 500.
    pub max_rules: Option<usize>,
    /// Called during long work with the steps done and their total.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

impl TrainOptions<'_> {
    /// The defaults for `method`.
    pub fn new(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    pub(crate) fn unknown_tag_in(&self, tags: &Tagset) -> Result<Option<TagId>, TrainError> {
        let missing = |name| {
            TrainError::Options(format!(
                "the tag {name:?}, named for unknown words, is not in the corpus"
            ))
        };
        self.unknown_tag.map(|name| tags.id(name).ok_or_else(|| missing(name))).transpose()
    }

    pub(crate) fn report(&self, done: usize, total: usize) {
        if let Some(progress) = self.progress {
            progress(done, total);
        }
    }
}
