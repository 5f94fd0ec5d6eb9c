//! Tags, their numbers, and the treebank column that they come from.

use std::fmt;

use markov_core::Alphabet;
use markov_core::io::composed;
use serde::{Deserialize, Serialize};

use crate::TrainError;

/// The most tags that one model may have.
pub const MAX_TAGS: usize = 4096;

/// A tag's number within its [`Tagset`].
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct TagId(pub u16);

impl TagId {
    /// The number as an index into a table.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<u32> for TagId {
    /// Keeps the low 16 bits, which hold every number below [`MAX_TAGS`].
    #[inline]
    fn from(number: u32) -> Self {
        Self(number as u16)
    }
}

impl From<TagId> for u32 {
    #[inline]
    fn from(tag: TagId) -> Self {
        tag.0.into()
    }
}

/// The names of a model's tags.
pub type Tagset = Alphabet<TagId>;

/// The number of `tag`, which is added unless that would pass [`MAX_TAGS`].
#[inline]
pub(crate) fn intern(tags: &mut Tagset, tag: &str) -> Result<TagId, TrainError> {
    let tag = composed(tag);
    if tags.len() < MAX_TAGS {
        Ok(tags.intern(&tag))
    } else {
        tags.id(&tag).ok_or(TrainError::TooManyTags)
    }
}

/// The CoNLL-U column that a model learns from and fills in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Column {
    /// The universal part-of-speech tags.
    #[default]
    Upos,
    /// The treebank's own tags, such as the Penn tags of English.
    Xpos,
}

impl Column {
    /// Both columns.
    pub const ALL: [Self; 2] = [Self::Upos, Self::Xpos];

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Upos => "upos",
            Self::Xpos => "xpos",
        }
    }

    /// The column that suits these tags.
    pub(crate) fn of(tags: &Tagset) -> Self {
        const UNIVERSAL: &str =
            "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X </s>";
        let is_universal = |tag| UNIVERSAL.split(' ').any(|universal| universal == tag);
        if tags.names().all(is_universal) { Self::Upos } else { Self::Xpos }
    }

    /// The column that this one is not.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::Upos => Self::Xpos,
            Self::Xpos => Self::Upos,
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The first two tags that differ only in letter case, as a slip in typing makes them.
pub(crate) fn look_alikes(tags: &Tagset) -> Option<[&str; 2]> {
    let mut met = std::collections::BTreeMap::new();
    tags.names().find_map(|tag| Some([met.insert(tag.to_lowercase(), tag)?, tag]))
}
