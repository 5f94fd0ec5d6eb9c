//! The tags that each word of a sentence may take.

use crate::TagId;

/// What a lexicon and the given tags leave open at each position of a sentence.
#[derive(Default)]
pub(crate) struct Allowed {
    tags: Vec<TagId>,
    /// Where each position's list ends in `tags`.
    ends: Vec<usize>,
}

impl Allowed {
    /// Whether every word may take any tag.
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        self.tags.is_empty()
    }

    /// The model's tags that are legal at `position`, in rising order, or `None` if all are. A
    /// method must choose among them, even where it would not have considered any.
    #[inline]
    pub(crate) fn at(&self, position: usize) -> Option<&[TagId]> {
        let end = *self.ends.get(position)?;
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.tags[start..end]).filter(|tags| !tags.is_empty())
    }

    pub(crate) fn clear(&mut self) {
        self.tags.clear();
        self.ends.clear();
    }

    /// Adds the next position, which no tags leave free.
    pub(crate) fn push(&mut self, tags: impl IntoIterator<Item = TagId>) {
        self.tags.extend(tags);
        self.ends.push(self.tags.len());
    }
}
