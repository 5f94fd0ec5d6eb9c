//! Counted n-grams, a context at a time, as a smoothing sees them.

use std::io;
use std::ops::Range;

use bytemuck::Pod;

use super::links::Links;
use crate::WordId;
use crate::count::CountLevel;
use crate::error::Result;
use crate::spill::{Budget, Column};

/// The counts of every order, linked to their suffixes.
pub(crate) struct Statistics {
    pub(super) levels: Vec<CountLevel>,
    links: Links,
    /// For each order but the highest, where the n-grams that start with `<s>` stand.
    sentence_starts: Vec<Range<usize>>,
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

impl Statistics {
    pub(super) fn new(levels: Vec<CountLevel>, budget: Budget, outcomes: usize) -> Result<Self> {
        let (links, sentence_starts) = (Links::new(&levels, budget)?, sentence_starts(&levels)?);
        Ok(Self { levels, links, sentence_starts, budget, outcomes })
    }

    /// Frees what no order above `order` needs, so that the model grows into the same memory.
    pub(super) fn release(&mut self, order: usize) {
        self.links.predecessors.get_mut(order - 1).map(Column::take);
        if let Some(below) = order.checked_sub(2) {
            self.links.suffixes[below].take();
            self.levels[below].counts.take();
            self.levels[below].followers.take();
        }
    }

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
        let (sentence_starts, mut context) = (&self.sentence_starts[order - 2], 0);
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
        let mut gathered = None;
        let mut inherited = match below {
            Some(below) => {
                Some(below.gather(&self.links.suffixes[order - 2], self.budget, &mut gathered)?)
            }
            None => None,
        };
        let mut values = Vec::new();
        let mut derived = (order < self.order()).then(|| Column::new(self.budget));
        self.for_each_context(order, |seen| {
            values.clear();
            match &mut inherited {
                Some(inherited) => inherited.take(seen.counts.len(), &mut values)?,
                None => values.resize(seen.counts.len(), base),
            }
            derive(seen, &mut values)?;
            derived.as_mut().map_or(Ok(()), |all| values.iter().try_for_each(|&one| all.push(one)))
        })?;
        Ok(derived)
    }
}

fn sentence_starts(levels: &[CountLevel]) -> io::Result<Vec<Range<usize>>> {
    let (mut range, mut all) = (WordId::START.index()..WordId::START.index() + 1, Vec::new());
    for level in &levels[..levels.len() - 1] {
        let mut followers = level.followers.cursor();
        let mut sum = |count| -> io::Result<usize> {
            (0..count).map(|_| Ok(followers.next()? as usize)).sum()
        };
        let start = sum(range.start)?;
        let next = start..start + sum(range.len())?;
        all.push(std::mem::replace(&mut range, next));
    }
    Ok(all)
}
