//! The tags that each word of a sentence may take.

use std::ops::Range;

use crate::TagId;
use crate::rows::Rows;

/// What a lexicon and the given tags leave open at each position of a sentence.
#[derive(Default)]
pub(crate) struct Allowed(Rows<TagId>);

impl Allowed {
    /// Whether every word may take any tag.
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        self.0.items().is_empty()
    }

    /// Whether every word at these positions may take any tag.
    #[inline]
    pub(crate) fn is_free_in(&self, mut positions: Range<usize>) -> bool {
        positions.all(|position| self.at(position).is_none())
    }

    /// The model's tags that are legal at `position`, in rising order, or `None` if all are. A
    /// method must choose among them, even where it would not have considered any.
    #[inline]
    pub(crate) fn at(&self, position: usize) -> Option<&[TagId]> {
        (position < self.0.len()).then(|| self.0.row(position)).filter(|tags| !tags.is_empty())
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds the next position, which no tags leave free.
    #[inline]
    pub(crate) fn push(&mut self, tags: impl IntoIterator<Item = TagId>) {
        self.0.push(tags);
    }
}
