//! Batches under a lexicon. Sentences with constraints need wider leads than free ones, so each
//! kind is tagged as a batch of its own.

use std::ops::Range;

use super::{CrfDecoder, REACH, Sentences};
use crate::allowed::Allowed;
use crate::{Span, TagId, Words};

#[derive(Default)]
pub(super) struct Group {
    spans: Vec<Span>,
    ends: Vec<usize>,
    /// A row for each column, so for the edges between the sentences too.
    allowed: Allowed,
    tags: Vec<TagId>,
}

impl Group {
    fn fill(
        &mut self,
        words: Words<'_>,
        sentences: impl Iterator<Item = Range<usize>>,
        allowed: Option<&Allowed>,
    ) {
        self.spans.clear();
        self.ends.clear();
        self.allowed.clear();
        self.tags.clear();
        for sentence in sentences {
            self.spans.extend_from_slice(&words.spans()[sentence.clone()]);
            self.ends.push(self.spans.len());
            if let Some(allowed) = allowed {
                for at in sentence {
                    self.allowed.push(allowed.at(at).unwrap_or_default().iter().copied());
                }
                (0..REACH).for_each(|_| self.allowed.push([]));
            }
        }
    }
}

impl CrfDecoder<'_> {
    /// Here `allowed` has a row for each word.
    pub(super) fn tag_in_groups(
        &mut self,
        (words, ends): Sentences<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) {
        let (mut group, first) = (std::mem::take(&mut self.scratch.group), tags.len());
        tags.resize(first + words.len(), TagId::default());
        let sentences = [0].iter().chain(ends).zip(ends).map(|(&start, &end)| start..end);
        for is_free in [true, false] {
            let alike = sentences.clone().filter(|it| allowed.is_free_in(it.clone()) == is_free);
            group.fill(words, alike.clone(), (!is_free).then_some(allowed));
            if !group.spans.is_empty() {
                let sentences = (words.with_spans(&group.spans), &group.ends[..]);
                self.tag(sentences, &group.allowed, &mut group.tags);
                alike.flatten().zip(&group.tags).for_each(|(at, &tag)| tags[first + at] = tag);
            }
        }
        self.scratch.group = group;
    }
}
