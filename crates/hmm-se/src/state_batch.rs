//! Several sequences of symbols side by side, under a model whose states emit.

use std::ops::{Add, Mul};

use markov_core::SymbolId;
use markov_core::hmm::Job;
use markov_core::trellis::{BATCH, Batch, Step, zip_lanes};

use crate::Transitions;
use crate::emissions::Table;
use crate::steps::{Steps, with_steps};

struct StateBatch<'a, K> {
    steps: K,
    transitions: &'a Transitions,
    table: &'a Table,
    sequences: [&'a [SymbolId]; BATCH],
    lengths: [usize; BATCH],
}

pub(crate) fn run(
    transitions: &Transitions,
    table: &Table,
    sequences: [&[SymbolId]; BATCH],
    job: &mut Job,
) {
    let (level, lengths) = (job.level(), sequences.map(<[_]>::len));
    with_steps!(level, &transitions.matrix, steps => {
        job.run_batch(&StateBatch { steps, transitions, table, sequences, lengths })
    });
}

impl<K: Steps> StateBatch<'_, K> {
    #[inline(always)]
    fn emit(&self, column: usize, rows: &mut [f64], table: &[f64], join: impl Fn(f64, f64) -> f64) {
        let width = self.width();
        for (row, symbols) in rows.chunks_exact_mut(width).zip(&self.sequences) {
            zip_lanes(row, &table[Table::row_of(symbols[column]) * width..], &join);
        }
    }

    #[inline(always)]
    fn start(&self, rows: &mut [f64], start: &[f64]) {
        for row in rows.chunks_exact_mut(self.width()) {
            row.copy_from_slice(start);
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
            0 => self.start(next, &self.transitions.start_weights),
            _ => self.steps.step(Step::Forward, column, previous, next),
        }
        self.emit(column, next, &self.table.weights, f64::mul);
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        self.emit(column, next, &self.table.weights, f64::mul);
        self.steps.step(Step::Backward, column, next, previous);
    }

    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]) {
        match column {
            0 => self.start(next, &self.transitions.start_scores),
            _ => self.steps.step(Step::Best, column, previous, next),
        }
        self.emit(column, next, &self.table.scores, f64::add);
    }

    #[inline(always)]
    fn best_source(&self, previous: &[f64], to: usize) -> usize {
        self.steps.best_source(previous, to)
    }
}
