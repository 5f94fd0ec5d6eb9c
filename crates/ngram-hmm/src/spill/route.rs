//! Random access to a table that may not fit in memory.

use std::io;
use std::ops::Range;

use bytemuck::Pod;

use super::{Budget, Column};

/// Answers `questions`, each about one `index` of a table, in their own order.
///
/// The table is cut into windows at `bounds`. `answer` is called for each window in turn, with
/// the questions that fall in it, and appends an answer for each.
pub(crate) fn route<Q: Pod, A: Pod, E: From<io::Error>>(
    budget: Budget,
    questions: &Column<Q>,
    index: impl Fn(Q) -> usize,
    bounds: &[usize],
    mut answer: impl FnMut(Range<usize>, &Column<Q>, &mut Column<A>) -> Result<(), E>,
) -> Result<Column<A>, E> {
    let mut answers = Column::new(budget);
    if let &[start, end] = bounds {
        return answer(start..end, questions, &mut answers).map(|()| answers);
    }
    let window = |question| bounds.partition_point(|&bound| bound <= index(question)) - 1;
    let mut dealt: Vec<_> = bounds.windows(2).map(|_| Column::new(budget)).collect();
    for part in questions.parts() {
        part?.iter().try_for_each(|&question| dealt[window(question)].push(question))?;
    }
    let mut by_window = Vec::new();
    for (bounds, questions) in bounds.windows(2).zip(dealt) {
        let mut answers = Column::new(budget);
        answer(bounds[0]..bounds[1], &questions, &mut answers)?;
        by_window.push(answers);
    }
    let mut cursors: Vec<_> = by_window.iter().map(Column::cursor).collect();
    for part in questions.parts() {
        part?.iter().try_for_each(|&question| answers.push(cursors[window(question)].next()?))?;
    }
    Ok(answers)
}

impl<T: Pod> Column<T> {
    /// The elements at `indices`.
    pub(crate) fn gather(&self, indices: &Column<u32>, budget: Budget) -> io::Result<Self> {
        let window = budget.window(self.len(), size_of::<T>());
        let bounds: Vec<_> = (0..self.len()).step_by(window).chain([self.len()]).collect();
        let answer = |range: Range<usize>, indices: &Column<u32>, answers: &mut Self| {
            let (start, table) = (range.start, self.load(range)?);
            let (table, mut found) = (&*table, Vec::new());
            indices.parts().try_for_each(|part| {
                found.clear();
                found.extend(part?.iter().map(|&index| table[index as usize - start]));
                answers.extend(&found)
            })
        };
        route(budget, indices, |index| index as usize, &bounds, answer)
    }
}
