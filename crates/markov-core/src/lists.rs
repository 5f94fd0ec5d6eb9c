//! Many lists in one allocation. The module serves the crates of this workspace, and is no part of
//! the stable interface.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::huge_pages;

/// Lists laid end to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Lists<T> {
    /// Where each list starts in `items`, then where the last one ends.
    pub(crate) bounds: Vec<usize>,
    pub(crate) items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// No lists yet, but room for so many, with so many items in all.
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut bounds = huge_pages::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: huge_pages::with_capacity(items) }
    }

    /// The number of lists.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of items in all lists.
    #[inline]
    pub fn total_len(&self) -> usize {
        self.items.len()
    }

    /// Where a list lies among all the items.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        self.bounds[list]..self.bounds[list + 1]
    }

    /// The items of a list.
    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }

    /// The items of a list, to change.
    #[inline]
    pub fn get_mut(&mut self, list: usize) -> &mut [T] {
        let range = self.range(list);
        &mut self.items[range]
    }

    /// Adds a list at the end.
    #[inline]
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.bounds.push(self.items.len());
    }

    /// The bounds and the items.
    pub fn into_parts(self) -> (Vec<usize>, Vec<T>) {
        (self.bounds, self.items)
    }

    /// Removes all lists, and keeps their room.
    pub fn clear(&mut self) {
        self.bounds.truncate(1);
        self.items.clear();
    }
}

impl<T: Copy + Zeroable> Lists<T> {
    /// Sorts items into `len` lists by their keys, keeping their order within each.
    pub fn grouped(len: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut bounds = huge_pages::filled(0, len + 1);
        keyed.clone().for_each(|(key, _)| bounds[key as usize + 1] += 1);
        let total = lengths_to_starts(&mut bounds);
        let mut items = huge_pages::zeros(total);
        keyed.for_each(|(key, item)| {
            let next = &mut bounds[key as usize + 1];
            items[*next] = item;
            *next += 1;
        });
        Self { bounds, items }
    }
}

/// For items that are in the order of their keys, where those of each of `len` keys start, then
/// where the last ones end.
pub fn bounds_of<T>(len: usize, items: &[T], key: impl Fn(&T) -> usize) -> Vec<usize> {
    let mut bounds = huge_pages::filled(0, len + 1);
    items.chunk_by(|a, b| key(a) == key(b)).for_each(|list| bounds[key(&list[0])] = list.len());
    lengths_to_starts(&mut bounds);
    bounds
}

/// Turns each list's length into its start, and gives the number of items. If a 0 stands before
/// them, moving each start on past its list's items turns these into bounds.
pub(crate) fn lengths_to_starts(counts: &mut [usize]) -> usize {
    counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start))
}
