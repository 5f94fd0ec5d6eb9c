//! Matrices that store only their nonzero entries, and the lists of lists under them.

use std::ops::Range;

/// Lists laid end to end.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lists<T> {
    /// Where each list starts in `items`, then where the last one ends.
    pub(super) bounds: Vec<usize>,
    pub(super) items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { bounds: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(super) fn range(&self, list: usize) -> Range<usize> {
        self.bounds[list]..self.bounds[list + 1]
    }

    #[inline]
    pub(super) fn get(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }

    pub(super) fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.bounds.push(self.items.len());
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts items into `len` lists by their keys, keeping their order within each.
    pub(super) fn grouped(len: usize, keyed: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut bounds = vec![0; len + 2];
        keyed.clone().for_each(|(key, _)| bounds[key as usize + 2] += 1);
        for list in 2..bounds.len() {
            bounds[list] += bounds[list - 1];
        }
        let mut items = vec![T::default(); bounds.pop().unwrap_or_default()];
        keyed.for_each(|(key, item)| {
            let next = &mut bounds[key as usize + 1];
            items[*next] = item;
            *next += 1;
        });
        Self { bounds, items }
    }
}

/// A square matrix by rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Rows {
    pub(super) columns: Lists<u32>,
    pub(super) values: Vec<f64>,
}

impl Rows {
    /// Takes (row, column, value) in any order, and adds up those that share a place. The
    /// columns of each row come out in ascending order.
    pub(super) fn summed(
        len: usize,
        entries: impl Iterator<Item = (u32, u32, f64)> + Clone,
    ) -> Self {
        let mut lists = Lists::grouped(len, entries.map(|(row, column, x)| (row, (column, x))));
        let mut rows = Self::default();
        for row in 0..len {
            let range = lists.range(row);
            rows.push_summed(&mut lists.items[range]);
        }
        rows
    }

    /// Adds a row whose entries are in any order, and may share a column.
    pub(super) fn push_summed(&mut self, entries: &mut [(u32, f64)]) {
        entries.sort_by_key(|&(column, _)| column);
        let places = entries.chunk_by(|a, b| a.0 == b.0);
        self.push(places.map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum())));
    }

    /// Adds a row, leaving out its zeros.
    pub(super) fn push(&mut self, entries: impl IntoIterator<Item = (u32, f64)>) {
        let nonzero = entries.into_iter().filter(|&(_, value)| value != 0.0);
        self.columns.push(nonzero.map(|(column, value)| {
            self.values.push(value);
            column
        }));
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.columns.len()
    }

    #[inline]
    pub(super) fn values(&self, row: usize) -> &[f64] {
        &self.values[self.columns.range(row)]
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone {
        self.columns.get(row).iter().copied().zip(self.values(row).iter().copied())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (u32, u32, f64)> + Clone {
        (0..self.len())
            .flat_map(|row| self.row(row).map(move |(column, x)| (row as u32, column, x)))
    }

    pub(super) fn transposed(&self) -> Self {
        let keyed = self.entries().map(|(row, column, value)| (column, (row, value)));
        let Lists { bounds, items } = Lists::grouped(self.len(), keyed);
        let (items, values) = items.into_iter().unzip();
        Self { columns: Lists { bounds, items }, values }
    }
}

/// Adds up `term` of each item by halves, so that rounding grows with the logarithm of their
/// number. A plain sum of a million equal shares loses five digits.
#[inline]
pub(super) fn pairwise_sum<T>(items: &[T], term: impl Fn(&T) -> f64 + Copy) -> f64 {
    fn halves<T>(items: &[T], term: impl Fn(&T) -> f64 + Copy) -> f64 {
        let (first, second) = items.split_at(items.len() / 2);
        pairwise_sum(first, term) + pairwise_sum(second, term)
    }
    if items.len() > 32 {
        return halves(items, term);
    }
    items.iter().fold(0.0, |sum, item| sum + term(item))
}
