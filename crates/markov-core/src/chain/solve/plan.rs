//! Which states are eliminated together, and what that will cost, worked out before any number
//! is touched.

use super::System;
use super::dissect::dissect;
use crate::chain::model::MAX_DENSE_STATES;
use crate::chain::rows::{Lists, Rows};
use crate::huge_pages;

/// The most numbers that elimination may keep: 2 GiB of them.
const MAX_ENTRIES: usize = MAX_DENSE_STATES * MAX_DENSE_STATES;

/// A class this small is one dense front, whatever its shape.
const SMALL_STATES: usize = 48;

/// A class with at least one in this many of all possible transitions is one dense front.
const DENSE_SHARE: usize = 16;

/// A sequence of dense fronts. Each holds a group of states to eliminate, then the later states
/// that are next to them by that time.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub(super) fronts: Lists<u32>,
    /// How many states each front eliminates.
    pub(super) counts: Vec<usize>,
    /// The front that takes over what each one leaves.
    pub(super) parents: Vec<Option<u32>>,
    /// The transitions into each state from the others; not needed for a single front.
    pub(super) incoming: Option<&'a Rows>,
    /// The numbers that substitution needs.
    pub(super) entries: usize,
    /// Roughly the multiplications.
    pub(super) work: f64,
}

impl<'a> Plan<'a> {
    /// Whether a class is best taken as one dense front.
    pub(super) fn is_one_front(system: &System) -> bool {
        let len = system.len();
        len <= SMALL_STATES || system.arc_count() / len >= len / DENSE_SHARE
    }

    /// A plan that ends with the state `last`, if given. `None` if it would not fit in memory.
    /// Without the moves into each state, it is one front.
    pub(super) fn new(
        system: &System,
        incoming: Option<&'a Rows>,
        last: Option<u32>,
    ) -> Option<Self> {
        let (len, mut plan) = (system.len(), Self { incoming, ..Self::default() });
        let Some(Rows { columns: sources, .. }) = incoming else {
            let others = (0..len as u32).filter(|&state| Some(state) != last);
            plan.push(&others.chain(last).collect::<Vec<_>>(), &[], None)?;
            return Some(plan);
        };
        let mut neighbours = Lists::with_capacity(len, 2 * sources.items.len());
        let mut list = Vec::new();
        for state in 0..len {
            list.extend(sources.get(state));
            system.moves(state).for_each(|(to, _)| list.push(to));
            list.sort_unstable();
            list.dedup();
            neighbours.push(list.drain(..));
        }
        plan.add_groups(&dissect(&neighbours, last)?, &neighbours)?;
        tracing::debug!("{len} states can be eliminated with {} entries", plan.entries);
        Some(plan)
    }

    fn add_groups(&mut self, groups: &Lists<u32>, neighbours: &Lists<u32>) -> Option<()> {
        let mut turns = huge_pages::filled((0, 0), neighbours.len());
        for group in 0..groups.len() {
            for turn in groups.range(group) {
                turns[groups.items[turn] as usize] = (turn as u32, group as u32);
            }
        }
        // The turns of the later states that earlier groups have joined to each group.
        let mut inherited = vec![Vec::new(); groups.len()];
        for group in 0..groups.len() {
            let mut later = std::mem::take(&mut inherited[group]);
            let adjacent = groups.get(group).iter().flat_map(|&at| neighbours.get(at as usize));
            later.extend(adjacent.map(|&state| turns[state as usize].0));
            later.retain(|&turn| turn as usize >= groups.range(group).end);
            later.sort_unstable();
            later.dedup();
            let parent = later.first().map(|&turn| turns[groups.items[turn as usize] as usize].1);
            parent.into_iter().for_each(|parent| inherited[parent as usize].extend(&later));
            later.iter_mut().for_each(|turn| *turn = groups.items[*turn as usize]);
            self.push(groups.get(group), &later, parent)?;
        }
        Some(())
    }

    fn push(&mut self, group: &[u32], later: &[u32], parent: Option<u32>) -> Option<()> {
        let (count, size) = (group.len(), group.len() + later.len());
        self.fronts.push(group.iter().chain(later).copied());
        self.counts.push(count);
        self.parents.push(parent);
        self.entries += count * later.len() + count * (count - 1) / 2;
        self.work += ((size as f64).powi(3) - (later.len() as f64).powi(3)) / 3.0;
        (size <= MAX_DENSE_STATES && self.entries <= MAX_ENTRIES).then_some(())
    }
}
