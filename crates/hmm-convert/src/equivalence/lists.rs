//! Many short lists in one allocation.

use std::ops::Index;

/// Numbered lists that lie end to end.
pub(super) struct Lists<T> {
    items: Vec<T>,
    /// Where each list starts, then where the last ends.
    bounds: Vec<usize>,
}

impl<T> Lists<T> {
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The number of items in all lists.
    pub(super) fn total_len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    fn index(&self, list: u32) -> &[T] {
        &self.items[self.bounds[list as usize]..self.bounds[list as usize + 1]]
    }
}
