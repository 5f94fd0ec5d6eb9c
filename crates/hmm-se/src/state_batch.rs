//! Several sequences of symbols side by side, under a model whose states emit.

use markov_core::SymbolId;
use markov_core::hmm::Job;
use markov_core::trellis::{BATCH, Batch};

use crate::Transitions;
use crate::emissions::Table;
use crate::likelihoods::multiply;
use crate::steps::{Steps, with_steps};

struct StateBatch<'a, K> {
    steps: K,
    start: &'a [f64],
    /// The weights of a [`Table`].
    emissions: &'a [f64],
    sequences: [&'a [SymbolId]; BATCH],
    lengths: [usize; BATCH],
}

pub(crate) fn run(
    transitions: &Transitions,
    emissions: &[f64],
    sequences: [&[SymbolId]; BATCH],
    job: &mut Job,
) {
    let (level, start, lengths) =
        (job.level(), &*transitions.start_weights, sequences.map(<[_]>::len));
    with_steps!(level, &transitions.matrix, steps => {
        job.run_batch(&StateBatch { steps, start, emissions, sequences, lengths })
    });
}

impl<K: Steps> StateBatch<'_, K> {
    #[inline(always)]
    fn emit(&self, column: usize, rows: &mut [f64]) {
        let width = self.width();
        for (row, symbols) in rows.chunks_exact_mut(width).zip(&self.sequences) {
            multiply(row, &self.emissions[Table::row_of(symbols[column]) * width..]);
        }
    }
}

impl<K: Steps> Batch for StateBatch<'_, K> {
    #[inline(always)]
    fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.steps.width()
    }

    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]) {
        match column {
            0 => {
                next.chunks_exact_mut(self.width()).for_each(|row| row.copy_from_slice(self.start))
            }
            _ => self.steps.forward(previous, next),
        }
        self.emit(column, next);
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        self.emit(column, next);
        self.steps.backward(next, previous);
    }
}
