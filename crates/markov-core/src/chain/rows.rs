//! Matrices that store only their nonzero entries.

use prefetch_index::prefetch_index;

use crate::huge_pages;
pub(super) use crate::lists::Lists;
use crate::lists::lengths_to_starts;

/// How many entries ahead a loop asks for what it will read at random.
pub(super) const AHEAD: usize = 112;

/// Asks for what lies well past `at` in a table that is read from front to back, since the
/// processor lags in this.
#[inline(always)]
pub(super) fn foresee_stream<T>(table: &[T], at: usize) {
    prefetch_index(table, at + 4096 / size_of::<T>());
}

/// Counts items into `len` lists by keys that are all over the place; see [`lengths_to_starts`].
pub(super) fn cursors<T>(len: usize, items: &[T], key: impl Fn(&T) -> u32) -> (Vec<usize>, usize) {
    let mut bounds = huge_pages::filled(0, len + 1);
    let counts = &mut bounds[1..];
    for (at, item) in items.iter().enumerate() {
        if let Some(later) = items.get(at + 4 * AHEAD) {
            foresee_stream(items, at);
            prefetch_index(&*counts, key(later) as usize);
        }
        counts[key(item) as usize] += 1;
    }
    let total = lengths_to_starts(&mut bounds);
    (bounds, total)
}

impl Lists<u32> {
    /// The item at `at`, after asking for the entry of `table` that a later item names.
    #[inline]
    pub(super) fn prefetching<T>(&self, at: usize, table: &[T]) -> usize {
        if let Some(&later) = self.items.get(at + AHEAD) {
            prefetch_index(table, later as usize);
        }
        self.items[at] as usize
    }
}

/// A square matrix by rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Rows {
    pub(super) columns: Lists<u32>,
    pub(super) values: Vec<f64>,
}

impl Rows {
    pub(super) fn with_capacity(rows: usize, entries: usize) -> Self {
        let columns = Lists::with_capacity(rows, entries);
        Self { columns, values: huge_pages::with_capacity(entries) }
    }

    /// Takes (row, column, value) in any order, and adds up those that share a place. The
    /// columns of each row come out in ascending order.
    pub(super) fn summed(
        len: usize,
        entries: impl Iterator<Item = (u32, u32, f64)> + Clone,
    ) -> Self {
        Self::of_lists(Lists::grouped(len, entries.map(|(row, column, x)| (row, (column, x)))))
    }

    /// The same, of entries that are sorted into rows.
    pub(super) fn of_lists(mut lists: Lists<(u32, f64)>) -> Self {
        let mut rows = Self::with_capacity(lists.len(), lists.items.len());
        (0..lists.len()).for_each(|row| rows.push_summed(lists.get_mut(row)));
        rows
    }

    /// Adds a row whose entries are in any order, and may share a column.
    pub(super) fn push_summed(&mut self, entries: &mut [(u32, f64)]) {
        entries.sort_by_key(|&(column, _)| column);
        let places = entries.chunk_by(|a, b| a.0 == b.0);
        self.push(places.map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum())));
    }

    /// Adds a row, leaving out its zeros.
    #[inline]
    pub(super) fn push(&mut self, entries: impl IntoIterator<Item = (u32, f64)>) {
        entries.into_iter().filter(|&(_, value)| value != 0.0).for_each(|(column, value)| {
            self.columns.items.push(column);
            self.values.push(value);
        });
        self.columns.push([]);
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
        let columns = &self.columns;
        let (mut bounds, total) = cursors(self.len(), &columns.items, |&column| column);
        let (mut items, mut values) = (huge_pages::zeros(total), huge_pages::zeros(total));
        let cursors = &mut bounds[1..];
        for row in 0..self.len() {
            for at in columns.range(row) {
                if let Some(&later) = columns.items.get(at + AHEAD / 2) {
                    prefetch_index(&items, cursors[later as usize]);
                    prefetch_index(&values, cursors[later as usize]);
                }
                let next = &mut cursors[columns.prefetching(at, cursors)];
                (items[*next], values[*next]) = (row as u32, self.values[at]);
                *next += 1;
            }
        }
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
    if items.len() > 64 {
        return halves(items, term);
    }
    let (fours, rest) = items.as_chunks::<4>();
    let add = |sums: [f64; 4], four: &[T; 4]| std::array::from_fn(|at| sums[at] + term(&four[at]));
    let [a, b, c, d] = fours.iter().fold([0.0; 4], add);
    rest.iter().fold((a + c) + (b + d), |sum, item| sum + term(item))
}

/// The shares of their sum that many weights have.
pub(super) fn normalized(mut weights: Vec<f64>) -> Vec<f64> {
    let sum = pairwise_sum(&weights, |&weight| weight);
    weights.iter_mut().for_each(|weight| *weight /= sum);
    weights
}
