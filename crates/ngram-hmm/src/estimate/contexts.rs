//! Counted n-grams, a context at a time, as a smoothing sees them.

use std::io;

use bytemuck::Pod;

use super::links::Links;
use crate::WordId;
use crate::count::CountLevel;
use crate::spill::{Budget, Column};

/// The counts of every order, linked to their suffixes.
pub(crate) struct Statistics<'a> {
    pub(super) levels: &'a [CountLevel],
    pub(super) links: Links,
    pub(super) budget: Budget,
    /// How many words can be predicted: all but `<s>`, and but `<unk>` if the model is closed.
    pub(crate) outcomes: usize,
}

/// The words that were seen after one context.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    /// The order of the n-grams, which is one more than the context's length.
    pub(crate) order: usize,
    /// Whether no longer context can lead here: this is the highest order or starts with `<s>`.
    pub(crate) longest: bool,
    /// How often each word followed. Only after the empty context can a count be 0.
    pub(crate) counts: &'a [u64],
    /// How many different words came before each n-gram; empty where `longest` is set.
    pub(crate) predecessors: &'a [u32],
}

impl Statistics<'_> {
    pub(crate) fn order(&self) -> usize {
        self.levels.len()
    }

    /// Visits the context of each n-gram of `order`, in the tree's order, and every other n-gram
    /// of the order below as a context with no followers.
    #[inline]
    pub(crate) fn for_each_context(
        &self,
        order: usize,
        mut visit: impl FnMut(Seen<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut counts = self.levels[order - 1].counts.cursor();
        let mut predecessors = self.links.predecessors.get(order - 1).map(Column::cursor);
        let Some(contexts) = self.levels.get(order.wrapping_sub(2)) else {
            let mut counts = counts.take(counts.remaining())?.to_vec();
            counts[WordId::START.index()] = 0;
            let longest = predecessors.is_none();
            let predecessors =
                predecessors.as_mut().map_or(Ok(&[][..]), |all| all.take(counts.len()))?;
            return visit(Seen { order, longest, counts: &counts, predecessors });
        };
        let (sentence_starts, mut context) = (self.starting_sentences(order - 1)?, 0);
        for part in contexts.followers.parts() {
            for &followers in &*part? {
                let counts = counts.take(followers as usize)?;
                let longest = predecessors.is_none() || sentence_starts.contains(&context);
                let before =
                    predecessors.as_mut().map_or(Ok(&[][..]), |all| all.take(counts.len()))?;
                visit(Seen {
                    order,
                    longest,
                    counts,
                    predecessors: if longest { &[] } else { before },
                })?;
                context += 1;
            }
        }
        Ok(())
    }

    /// Works out a value for each n-gram of `order` from that of its suffix in `below`, or from
    /// `base` for single words. `derive` is given each context and turns the one into the other.
    #[inline]
    pub(crate) fn derive<T: Pod>(
        &self,
        order: usize,
        below: Option<Column<T>>,
        base: T,
        mut derive: impl FnMut(Seen<'_>, &mut [T]) -> io::Result<()>,
    ) -> io::Result<Option<Column<T>>> {
        let gather = |below: Column<T>| below.gather(&self.links.suffixes[order - 2], self.budget);
        let gathered = below.map(gather).transpose()?;
        let (mut inherited, mut values) = (gathered.as_ref().map(Column::cursor), Vec::new());
        let mut derived = (order < self.order()).then(|| Column::new(self.budget));
        self.for_each_context(order, |seen| {
            values.clear();
            match &mut inherited {
                Some(inherited) => {
                    values.extend(inherited.take(seen.counts.len())?.iter().copied())
                }
                None => values.resize(seen.counts.len(), base),
            }
            derive(seen, &mut values)?;
            derived.as_mut().map_or(Ok(()), |all| values.iter().try_for_each(|&one| all.push(one)))
        })?;
        Ok(derived)
    }

    /// Where the n-grams of `order` that start with `<s>` stand.
    fn starting_sentences(&self, order: usize) -> io::Result<std::ops::Range<usize>> {
        let mut range = WordId::START.index()..WordId::START.index() + 1;
        for level in &self.levels[..order - 1] {
            let mut followers = level.followers.cursor();
            let mut sum = |count| {
                (0..count)
                    .map(|_| followers.next().map(|one| one as usize))
                    .sum::<io::Result<usize>>()
            };
            let start = sum(range.start)?;
            range = start..start + sum(range.len())?;
        }
        Ok(range)
    }
}
