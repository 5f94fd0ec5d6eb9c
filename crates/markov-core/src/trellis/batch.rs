//! Several sequences at once, so that a step of a dense model is one matrix product.

use super::Underflow;
use super::buffer::Buffer;
use super::scaled::{Bound, Scale, smooth};
use super::score::first_best;

/// The most sequences in a [`Batch`].
pub const BATCH: usize = 12;

/// The trellises of up to [`BATCH`] sequences, the longest first, whose columns are equally wide
/// and whose underflow is [harmless](Underflow::Harmless).
///
/// The steps are those of a [`Trellis`](super::Trellis), with no shift. They take the columns of
/// all sequences that are long enough, end to end.
pub trait Batch {
    /// The number of columns of each sequence.
    fn lengths(&self) -> &[usize];

    /// The number of states in a column.
    fn width(&self) -> usize;

    /// The step into `column`. For column 0, `previous` means nothing.
    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]);

    /// The step back out of `column`, which is not 0.
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]);

    /// The best step into `column`, with no offset.
    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]);

    /// The best source of a state, from one sequence's column.
    fn best_source(&self, previous: &[f64], to: usize) -> usize;
}

/// Runs batches, and keeps their answers.
#[derive(Debug, Default)]
pub(crate) struct BatchRunner {
    /// For each column, a row for each sequence. Scores alone need only the last two columns.
    table: Buffer,
    factors: Vec<[f64; BATCH]>,
    backward: Buffer,
    width: usize,
    /// The best paths, each with room for the longest.
    paths: Vec<u32>,
    /// Each sequence's total, unless the batch could not tell it.
    pub(crate) totals: [Option<f64>; BATCH],
}

impl BatchRunner {
    #[inline(always)]
    pub(crate) fn sum(&mut self, batch: &impl Batch, with_posteriors: bool) {
        let (lengths, width) = (batch.lengths(), batch.width());
        let (columns, mut scales) = (lengths[0], [Scale::default(); BATCH]);
        let (layer, layers) = (BATCH * width, if with_posteriors { columns + 1 } else { 2 });
        let (mut previous, mut rest) = self.table.first::<f64>(layers * layer).split_at_mut(layer);
        self.factors.resize(layers, [1.0; BATCH]);
        let mut active = lengths.len();
        for column in 0..columns {
            while lengths[active - 1] <= column {
                active -= 1;
            }
            let (next, later) = rest.split_at_mut(layer);
            batch.forward_step(column, &previous[..active * width], &mut next[..active * width]);
            let factors = &mut self.factors[column.min(layers - 1)];
            for (index, row) in next.chunks_exact_mut(width).take(active).enumerate() {
                factors[index] = scales[index].settle(row, Underflow::Harmless, Bound::Lower);
                if column + 1 == lengths[index] {
                    scales[index].sum = row.iter().sum();
                }
            }
            (previous, rest) = (next, if with_posteriors { later } else { previous });
        }
        for ((total, scale), &length) in self.totals.iter_mut().zip(&scales).zip(lengths) {
            *total = (length > 0 && !scale.failed).then(|| scale.total());
        }
        if with_posteriors {
            self.backward(batch, &scales);
        }
    }

    #[inline(always)]
    fn backward(&mut self, batch: &impl Batch, scales: &[Scale; BATCH]) {
        let (lengths, width) = (batch.lengths(), batch.width());
        let (layer, mut active) = (BATCH * width, 0);
        let (mut next, mut previous) = self.backward.first::<f64>(2 * layer).split_at_mut(layer);
        let table = &mut self.table.first::<f64>((lengths[0] + 1) * layer)[layer..];
        for column in (0..lengths[0]).rev() {
            while lengths.get(active).is_some_and(|&length| length > column) {
                next[active * width..][..width].fill(scales[active].sum.recip());
                active += 1;
            }
            let (states, after) = (&mut table[column * layer..], &mut next[..active * width]);
            for index in 0..active {
                let row = index * width..(index + 1) * width;
                smooth(&mut states[row.clone()], &mut after[row], self.factors[column][index]);
            }
            if column > 0 {
                batch.backward_step(column, after, &mut previous[..active * width]);
            }
            (next, previous) = (previous, next);
        }
        self.width = width;
    }

    #[inline(always)]
    pub(crate) fn viterbi(&mut self, batch: &impl Batch) {
        let (lengths, width) = (batch.lengths(), batch.width());
        let (columns, layer) = (lengths[0], BATCH * width);
        let (table, mut active) = (self.table.first::<f64>((columns + 1) * layer), lengths.len());
        for column in 0..columns {
            while lengths[active - 1] <= column {
                active -= 1;
            }
            let (previous, next) = table[column * layer..].split_at_mut(layer);
            batch.best_step(column, &previous[..active * width], &mut next[..active * width]);
        }
        self.paths.resize(BATCH * columns, 0);
        let mut states = [0; BATCH];
        // The traces go side by side too, so that none waits for its own last step.
        for column in (0..columns).rev() {
            let rows = table[(column + 1) * layer..].chunks_exact(width).zip(lengths);
            for (index, (scores, &length)) in rows.take_while(|row| *row.1 > column).enumerate() {
                if column + 1 < length {
                    states[index] = batch.best_source(scores, states[index]);
                } else {
                    states[index] = first_best(scores);
                    self.totals[index] =
                        Some(scores[states[index]]).filter(|score| score.is_finite());
                }
                self.paths[index * columns + column] = states[index] as u32;
            }
        }
    }

    /// The best path of one sequence of `columns` columns.
    #[inline]
    pub(crate) fn path(&self, index: usize, columns: usize) -> &[u32] {
        &self.paths[index * (self.paths.len() / BATCH)..][..columns]
    }

    /// The posteriors of one sequence of `columns` columns, and how far apart its rows start.
    #[inline]
    pub(crate) fn posteriors(&self, index: usize, columns: usize) -> (&[f64], usize) {
        let layer = BATCH * self.width;
        (&self.table.all()[layer + index * self.width..(columns + 1) * layer], layer)
    }
}
