//! Random access to a table that may not fit in memory.

use std::io;
use std::ops::Range;

use bytemuck::Pod;

use super::{Budget, Column, Cursor, Part};
use crate::search::{AHEAD, prefetch};

/// Answers what `questions` gives, each about one `index` of a table, in their own order.
///
/// The table is cut into windows at `bounds`. `answer` is called for each window in turn, with
/// the questions that fall in it, and appends an answer for each.
pub(crate) fn route<'q, Q: Pod, I: Iterator<Item = Part<'q, Q>>, A: Pod, E: From<io::Error>>(
    budget: Budget,
    questions: impl Fn() -> I,
    index: impl Fn(Q) -> usize,
    bounds: &[usize],
    mut answer: impl FnMut(
        Range<usize>,
        &mut dyn Iterator<Item = Part<'_, Q>>,
        &mut Column<A>,
    ) -> Result<(), E>,
) -> Result<Column<A>, E> {
    let mut answers = Column::new(budget);
    if let &[start, end] = bounds {
        return answer(start..end, &mut questions(), &mut answers).map(|()| answers);
    }
    let window = |question| bounds.partition_point(|&bound| bound <= index(question)) - 1;
    let mut dealt: Vec<_> = bounds.windows(2).map(|_| Column::new(budget)).collect();
    for part in questions() {
        part?.iter().try_for_each(|&question| dealt[window(question)].push(question))?;
    }
    let mut by_window = Vec::new();
    for (bounds, questions) in bounds.windows(2).zip(dealt) {
        let mut answers = Column::new(budget);
        answer(bounds[0]..bounds[1], &mut questions.parts(), &mut answers)?;
        by_window.push(answers);
    }
    let mut cursors: Vec<_> = by_window.iter().map(Column::cursor).collect();
    for part in questions() {
        part?.iter().try_for_each(|&question| answers.push(cursors[window(question)].next()?))?;
    }
    Ok(answers)
}

/// Some elements of a table, to be read in the order in which they were asked for.
pub(crate) enum Gathered<'a, T: Pod> {
    /// The table fits in memory, and is read as they are taken.
    Table(Vec<T>, Cursor<'a, u32>),
    Routed(Cursor<'a, T>),
}

impl<T: Pod> Column<T> {
    /// The elements at `indices`. They are put in `store` if the table does not fit in memory.
    pub(crate) fn gather<'a>(
        self,
        indices: &'a Column<u32>,
        budget: Budget,
        store: &'a mut Option<Self>,
    ) -> io::Result<Gathered<'a, T>> {
        let window = budget.window(self.len(), size_of::<T>());
        if window >= self.len() {
            return Ok(Gathered::Table(self.into_vec()?, indices.cursor()));
        }
        let bounds: Vec<_> = (0..self.len()).step_by(window).chain([self.len()]).collect();
        let (questions, index) = (|| indices.parts(), |index| index as usize);
        let routed = route(budget, questions, index, &bounds, |range, indices, answers| {
            let (start, table) = (range.start, self.load(range)?);
            for part in indices {
                part?.iter().try_for_each(|&index| answers.push(table[index as usize - start]))?;
            }
            io::Result::Ok(())
        })?;
        Ok(Gathered::Routed(store.insert(routed).cursor()))
    }
}

impl<T: Pod> Gathered<'_, T> {
    /// Appends the next `count` elements to `taken`.
    #[inline]
    pub(crate) fn take(&mut self, count: usize, taken: &mut Vec<T>) -> io::Result<()> {
        match self {
            Self::Table(table, indices) => {
                for _ in 0..count {
                    prefetch(table, indices.peek(AHEAD).unwrap_or_default() as usize);
                    taken.push(table[indices.next()? as usize]);
                }
            }
            Self::Routed(elements) => taken.extend_from_slice(elements.take(count)?),
        }
        Ok(())
    }
}
