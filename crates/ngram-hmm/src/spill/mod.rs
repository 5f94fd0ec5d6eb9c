//! Tables that move to disk when there is a memory budget. Counting and estimation are written
//! on these alone, so they are the same code with a budget and without.

mod column;
mod route;

pub(crate) use column::{Column, Cursor, Part};
pub(crate) use route::route;

/// How a memory budget is shared out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget(pub(crate) Option<usize>);

impl Budget {
    /// The most windows that one table is cut into, since each keeps a file open.
    const MAX_WINDOWS: usize = 128;

    /// How many elements a column holds before it writes them out.
    fn buffer<T>(self) -> usize {
        self.0.map_or(usize::MAX, |bytes| (bytes / 512).clamp(64, 1 << 20) / size_of::<T>() + 1)
    }

    /// How many elements are sorted at once. Even with no budget there is a bound, so that equal
    /// n-grams of a very large text are added up along the way.
    pub(crate) fn sorted_run<T>(self) -> usize {
        self.0.map_or(1 << 30, |bytes| bytes / 2) / size_of::<T>() + 1
    }

    /// How many of a table's `length` elements may be in memory for random access.
    pub(crate) fn window(self, length: usize, element_bytes: usize) -> usize {
        let fitting = self.0.map_or(usize::MAX, |bytes| bytes / 3 / element_bytes);
        fitting.max(length / Self::MAX_WINDOWS + 1)
    }
}
