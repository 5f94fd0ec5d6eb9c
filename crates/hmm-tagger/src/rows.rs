//! Short lists, one for each word or affix, stored end to end.

use std::io::{self, Write};

use bytemuck::Pod;
use markov_core::io::FileError;
use markov_core::lists::Lists;
use markov_core::model_file::{Array, ModelReader, ModelWriter};

/// Rows of varying length. `Items` and `Bounds` are vectors while building, arrays in a model, and
/// slices in a hot loop. Unlike those of [`Lists`], the bounds have the width that files store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ragged<Items, Bounds> {
    items: Items,
    /// Where each row starts in `items`, then where the last one ends.
    bounds: Bounds,
}

pub(crate) type Rows<T> = Ragged<Vec<T>, Vec<u32>>;
pub(crate) type StoredRows<T> = Ragged<Array<T>, Array<u32>>;
pub(crate) type RowsView<'a, T> = Ragged<&'a [T], &'a [u32]>;

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T, Row: IntoIterator<Item = T>> FromIterator<Row> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}

impl<T> Rows<T> {
    /// Sorts items into `rows` rows, keeping their order within each.
    pub(crate) fn grouped(rows: usize, items: impl Iterator<Item = (u32, T)> + Clone) -> Self
    where
        T: Copy + bytemuck::Zeroable,
    {
        let (bounds, items) = Lists::grouped(rows, items).into_parts();
        Self { items, bounds: bounds.into_iter().map(|bound| bound as u32).collect() }
    }

    #[inline]
    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.bounds.push(self.items.len() as u32);
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.items[self.bounds[row] as usize..self.bounds[row + 1] as usize]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.bounds.truncate(1);
    }

    pub(crate) fn stored(self) -> StoredRows<T>
    where
        T: Pod,
    {
        Ragged { items: self.items.into(), bounds: self.bounds.into() }
    }
}

impl<T, Items, Bounds> Ragged<Items, Bounds>
where
    Items: std::ops::Deref<Target = [T]>,
    Bounds: std::ops::Deref<Target = [u32]>,
{
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[T] {
        self.view().get(row)
    }

    /// All rows end to end.
    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn iter<'a>(&'a self) -> impl ExactSizeIterator<Item = &'a [T]> + Clone
    where
        T: 'a,
    {
        let view = self.view();
        (0..self.len()).map(move |row| view.get(row))
    }

    #[inline]
    pub(crate) fn view(&self) -> RowsView<'_, T> {
        Ragged { items: &self.items, bounds: &self.bounds }
    }
}

impl<'a, T> RowsView<'a, T> {
    /// The row, for as long as the rows live.
    #[inline]
    pub(crate) fn get(self, row: usize) -> &'a [T] {
        &self.items[self.bounds[row] as usize..self.bounds[row + 1] as usize]
    }
}

impl<T: Pod> StoredRows<T> {
    pub(crate) fn write(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        writer.array(&self.items)?;
        writer.array(&self.bounds)
    }

    /// Reads `rows` rows, each of which must be `valid`.
    pub(crate) fn read(
        reader: &mut ModelReader,
        rows: usize,
        valid: impl Fn(&[T]) -> bool,
    ) -> Result<Self, FileError> {
        let read = Self { items: reader.array()?, bounds: reader.array()? };
        let Ragged { items, bounds } = read.view();
        let is_sound =
            |ends: &[u32]| items.get(ends[0] as usize..ends[1] as usize).is_some_and(&valid);
        if bounds.len() == rows + 1 && bounds.windows(2).all(is_sound) {
            Ok(read)
        } else {
            Err(reader.invalid("a table of tags is misshapen"))
        }
    }
}
