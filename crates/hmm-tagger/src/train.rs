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
    /// The passes of `crf` over the corpus, or of Baum-Welch over untagged text.
    pub passes: Option<usize>,
    /// The legal tags of words. The model keeps it and obeys it.
    pub lexicon: Option<&'a Lexicon>,
    /// The tag that `baseline` and `brill` first give unknown words, in place of the commonest tag of rare words.
    pub unknown_tag: Option<&'a str>,
    /// Makes `bigram` and `trigram` plain counting, with P(word given tag) = C(word, tag) / C(tag).
    /// A sentence with an unknown word or an unseen run of tags is then impossible.
    pub unsmoothed: bool,
    /// A model of sentences of tags, which gives `bigram` and `trigram` their transitions.
    pub tag_ngrams: Option<&'a ngram_hmm::Model>,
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

    /// Checks that the method has a use for each option that is set.
    ///
    /// # Errors
    ///
    /// It has none for one of them.
    pub fn check(&self) -> Result<(), TrainError> {
        use Method::{Baseline, Bigram, Brill, Trigram};
        let uses: [(_, _, &[_]); _] = [
            (true, "training", &Method::ALL),
            (self.unsmoothed, "unsmoothed counting", &[Bigram, Trigram]),
            (self.tag_ngrams.is_some(), "a model of tag n-grams", &[Bigram, Trigram]),
            (self.unknown_tag.is_some(), "a tag for unknown words", &[Baseline, Brill]),
            (self.max_rules.is_some(), "a number of rules", &[Brill]),
        ];
        match uses
            .into_iter()
            .find(|(is_set, _, methods)| *is_set && !methods.contains(&self.method))
        {
            Some((_, option, methods)) => {
                let methods: Vec<_> = methods.iter().map(|method| method.name()).collect();
                Err(TrainError::Options(format!(
                    "{option} is for the method {}, not {}",
                    methods.join(" or "),
                    self.method
                )))
            }
            None => Ok(()),
        }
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
