//! One communicating class, seen in place among a chain's transitions.

use prefetch_index::prefetch_index;

use crate::StateId;
use crate::chain::rows::{AHEAD, Rows};

/// The places of fewer states than this stay in the cache.
const CACHED_STATES: usize = 1 << 14;

/// The transitions out of the states of one class, which are numbered from 0 within it.
#[derive(Clone, Copy)]
pub(in crate::chain) struct System<'a> {
    pub(in crate::chain) rows: &'a Rows,
    pub(in crate::chain) members: &'a [StateId],
    /// A number for each state of the chain, which for the members runs up from `first`.
    pub(in crate::chain) places: &'a [u32],
    pub(in crate::chain) first: u32,
}

impl System<'_> {
    #[inline]
    pub(in crate::chain) fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    fn member(&self, state: u32) -> Option<usize> {
        // A class that is the whole chain has its numbers, which spares a read from anywhere.
        if self.len() == self.places.len() {
            return Some(state as usize);
        }
        let number = self.places[state as usize].wrapping_sub(self.first) as usize;
        (number < self.len()).then_some(number)
    }

    /// A member's transitions, each to a member or, for `None`, out of the class.
    #[inline]
    pub(in crate::chain) fn arcs(
        &self,
        from: usize,
    ) -> impl ExactSizeIterator<Item = (Option<usize>, f64)> {
        self.row(from).map(|(to, prob)| (self.member(to), prob))
    }

    /// A member's row. Members are mostly taken in order, so later targets' places are asked for.
    #[inline]
    fn row(&self, from: usize) -> impl ExactSizeIterator<Item = (u32, f64)> {
        let state = self.members[from].index();
        if (CACHED_STATES..self.places.len()).contains(&self.len()) {
            let columns = &self.rows.columns;
            columns.range(state).for_each(|at| _ = columns.prefetching(at, self.places));
        }
        self.rows.row(state)
    }

    /// Asks for the entries of `table` that the targets of a later member than `from` have.
    #[inline]
    pub(super) fn foresee(&self, from: usize, table: &[f64]) {
        let columns = &self.rows.columns;
        let arcs = columns.range(self.members[from].index());
        let later = columns.items.get(arcs.start + AHEAD / 2..arcs.end + AHEAD / 2);
        let members = later.into_iter().flatten().filter_map(|&to| self.member(to));
        members.for_each(|member| prefetch_index(table, member));
    }

    /// A member's transitions out of the class, by the chain's own numbers.
    pub(in crate::chain) fn exits(&self, from: usize) -> impl Iterator<Item = (usize, f64)> {
        self.row(from)
            .filter(|&(to, _)| self.member(to).is_none())
            .map(|(to, prob)| (to as usize, prob))
    }

    pub(super) fn leak(&self, from: usize) -> f64 {
        self.exits(from).map(|(_, prob)| prob).sum()
    }

    /// A member's transitions to other members.
    #[inline]
    pub(super) fn moves(&self, from: usize) -> impl Iterator<Item = (u32, f64)> {
        let arcs = self.arcs(from);
        arcs.filter_map(move |(to, prob)| Some((to.filter(|&to| to != from)? as u32, prob)))
    }

    pub(super) fn arc_count(&self) -> usize {
        self.members.iter().map(|state| self.rows.values(state.index()).len()).sum()
    }

    pub(super) fn all_moves(&self) -> Rows {
        let mut rows = Rows::with_capacity(self.len(), self.arc_count());
        (0..self.len()).for_each(|from| rows.push(self.moves(from)));
        rows
    }

    /// The transitions into each member from the others.
    pub(super) fn incoming(&self) -> Rows {
        // A chain that is one class with no loops needs no copy first.
        let has_loop = |state| self.rows.columns.get(state).contains(&(state as u32));
        if self.len() == self.rows.len() && !(0..self.len()).any(has_loop) {
            return self.rows.transposed();
        }
        self.all_moves().transposed()
    }
}
