//! The chain's states, which fill whole vectors whatever the number of tags.
//!
//! With few tags, spare lanes split a tag by the corpus's other column.
//! With very many, a rare tag is the guest of a common one that stands in like contexts, and the
//! word tells them apart.

use std::cmp::Reverse;
use std::mem::replace;

use foldhash::HashMap;
use markov_core::trellis::integer::LANES;
use serde::{Deserialize, Serialize};

use crate::{Corpus, TagId};

/// A state's number is one byte.
pub(super) const MAX_STATES: usize = 256;

/// Tags share states only if there are more than this many.
const UNSHARED_TAGS: usize = 128;
/// The most tokens, as a share, whose tags should lack a state of their own.
const SHARED_TOKENS: f64 = 0.005;
/// A state split off for fewer tokens cannot be learned.
const LEAST_SPLIT: u32 = 50;
/// What a token that would get another tag of its state costs, beside the surprise of contexts.
const CLASH_NATS: f64 = 2.0;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct States {
    /// The tag that each state stands for.
    pub(super) tags: Vec<TagId>,
    /// Each tag's usual state, or the one that it shares.
    pub(super) homes: Vec<u8>,
}

/// Distinct items with their counts, the commonest first.
fn ranked<T: Copy + Ord + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<(T, u32)> {
    let mut counts = HashMap::<T, u32>::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_unstable_by_key(|&(item, count)| (Reverse(count), item));
    ranked
}

impl States {
    /// Also gives each token's state.
    pub(super) fn choose(corpus: &Corpus) -> (Self, Vec<u8>) {
        let tags = ranked(corpus.labels.iter().copied());
        let left_out =
            |kept: usize| tags.iter().skip(kept).map(|&(_, count)| f64::from(count)).sum::<f64>();
        let mut widths = (UNSHARED_TAGS..MAX_STATES).step_by(LANES);
        let enough =
            widths.find(|&width| left_out(width) <= SHARED_TOKENS * corpus.token_count() as f64);
        let (own, rare) = tags.split_at(tags.len().min(enough.unwrap_or(MAX_STATES)));

        let tags = own.iter().map(|&(tag, _)| tag).collect();
        let mut states = Self { tags, homes: vec![0; corpus.tags.len()] };
        (0..=u8::MAX).zip(own).for_each(|(state, (tag, _))| states.homes[tag.index()] = state);
        if !rare.is_empty() {
            states.house(corpus);
        }
        let tokens = states.split(corpus);
        (states, tokens)
    }

    pub(super) fn len(&self) -> usize {
        self.tags.len()
    }

    /// The length of a row of weights.
    pub(super) fn width(&self) -> usize {
        self.len().next_multiple_of(LANES)
    }

    /// The tag that a state usually stands for. Only a damaged model chooses a lane with no state.
    #[inline(always)]
    pub(super) fn tag(&self, state: usize) -> TagId {
        self.tags.get(state).copied().unwrap_or_default()
    }

    pub(super) fn has_guests(&self) -> bool {
        (0..self.homes.len() as u16).any(|tag| self.is_guest(TagId(tag)))
    }

    /// Whether `tag` has no state of its own.
    fn is_guest(&self, tag: TagId) -> bool {
        self.tags[usize::from(self.homes[tag.index()])] != tag
    }

    /// `order` has the old number of each state.
    pub(super) fn renumber(&mut self, order: &[usize]) {
        self.tags = order.iter().map(|&old| self.tags[old]).collect();
        for home in &mut self.homes {
            *home = order.iter().position(|&old| old == usize::from(*home)).unwrap_or(0) as u8;
        }
    }

    /// Whether a file may hold these in a model of `tags` tags.
    pub(super) fn is_valid(&self, tags: usize) -> bool {
        (1..=MAX_STATES).contains(&self.len())
            && self.homes.len() == tags
            && self.tags.iter().all(|tag| tag.index() < tags)
            && self.homes.iter().all(|&home| usize::from(home) < self.len())
    }

    /// Whether `state` can stand for `tag`.
    #[inline]
    pub(super) fn holds(&self, state: usize, tag: TagId) -> bool {
        self.tag(state) == tag || usize::from(self.homes[tag.index()]) == state
    }

    /// Each word's guests that are its commonest tag in their state.
    pub(super) fn guests_of_words(&self, corpus: &Corpus) -> Vec<(u32, TagId)> {
        let mut guests = Vec::new();
        if self.has_guests() {
            for (word, tags) in (0..).zip(corpus.tag_counts().iter()) {
                let mut taken = [false; MAX_STATES];
                let mut is_first =
                    |tag: TagId| !replace(&mut taken[usize::from(self.homes[tag.index()])], true);
                let tags = tags.iter().map(|entry| entry.tag);
                guests.extend(
                    tags.filter(|&tag| is_first(tag) && self.is_guest(tag)).map(|tag| (word, tag)),
                );
            }
        }
        guests
    }

    /// Gives spare lanes to the commonest kinds of token that differ from their tag's usual kind.
    fn split(&mut self, corpus: &Corpus) -> Vec<u8> {
        // Without another column, all tokens of a tag are of one kind.
        let other = corpus.other.as_ref().map_or(&corpus.labels, |(_, other)| other);
        let kind = |at: usize| (corpus.labels[at], other[at]);
        let (mut met, mut splits) = (vec![false; self.homes.len()], HashMap::default());
        let width = self.width();
        for ((tag, hint), count) in ranked((0..corpus.token_count()).map(kind)) {
            let is_usual = !replace(&mut met[tag.index()], true);
            if !is_usual && count >= LEAST_SPLIT && self.len() < width {
                splits.insert((tag, hint), self.len() as u8);
                self.tags.push(tag);
            }
        }
        let state =
            |kind: (TagId, TagId)| splits.get(&kind).copied().unwrap_or(self.homes[kind.0.index()]);
        (0..corpus.token_count()).map(kind).map(state).collect()
    }

    /// Gives each guest the state that best predicts its neighbours, and takes fewest of its words.
    fn house(&mut self, corpus: &Corpus) {
        let count = self.len();
        let own: Vec<_> = corpus
            .tags
            .ids()
            .map(|tag| (!self.is_guest(tag)).then(|| usize::from(self.homes[tag.index()])))
            .collect();
        // For each tag, the states before it and then those after it.
        let mut neighbours = vec![vec![0.0_f64; 2 * count]; own.len()];
        for pair in corpus.ranges().flat_map(|sentence| corpus.labels[sentence].windows(2)) {
            let (left, right) = (pair[0].index(), pair[1].index());
            own[left].inspect(|&state| neighbours[right][state] += 1.0);
            own[right].inspect(|&state| neighbours[left][count + state] += 1.0);
        }
        let surprisals = |tag: &TagId| {
            let counts = &neighbours[tag.index()];
            let total = counts.iter().sum::<f64>() + 0.1 * counts.len() as f64;
            counts.iter().map(|count| (total / (count + 0.1)).ln()).collect::<Vec<_>>()
        };
        let surprisals: Vec<_> = self.tags.iter().map(surprisals).collect();

        let mut clashes = vec![vec![0.0; count]; own.len()];
        for uses in corpus.tag_counts().iter() {
            for (rank, entry) in uses.iter().enumerate() {
                // Only the commoner of two tags in one state can be given to a word.
                for state in uses[..rank].iter().filter_map(|rival| own[rival.tag.index()]) {
                    clashes[entry.tag.index()][state] += f64::from(entry.weight);
                }
            }
        }
        for tag in (0..own.len()).filter(|&tag| own[tag].is_none()) {
            let cost = |state: usize| {
                let context = neighbours[tag]
                    .iter()
                    .zip(&surprisals[state])
                    .map(|(count, nats)| count * nats);
                context.sum::<f64>() + CLASH_NATS * clashes[tag][state]
            };
            let costs = (0..count).map(cost).enumerate();
            self.homes[tag] =
                costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0 as u8);
        }
    }
}
