//! Why training or tagging fails.

use crate::MAX_TAGS;

/// Why a tagger cannot be trained.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// There is nothing to learn from.
    #[error("the corpus has no tagged words")]
    Empty,
    /// There are over [`MAX_TAGS`] tags.
    #[error("there are over {MAX_TAGS} different tags; are words and tags the wrong way round?")]
    TooManyTags,
    /// A lexicon and a model have no tag in common.
    #[error("none of the lexicon's tags, such as {0:?}, is a tag of the model")]
    ForeignLexicon(String),
    /// The tag n-grams cannot be counted or used.
    #[error("the tag n-grams cannot be used: {0}")]
    Ngrams(String),
    /// The options do not suit the method or the corpus.
    #[error("{0}")]
    Options(String),
}

/// Why a sentence cannot be tagged. Only models without smoothing ever refuse words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TagError {
    /// The model gives every sequence of tags probability 0.
    #[error("under this model no sequence of tags gets past word {}, {word:?}", position + 1)]
    Impossible {
        /// The place of the word at which the last path ends, from 0.
        position: usize,
        /// That word.
        word: String,
    },
    /// More taggings were asked for than the limits allow.
    #[error("a sentence of this length can be given at most {most} taggings")]
    TooManyTaggings {
        /// The limit for this sentence.
        most: usize,
    },
}
