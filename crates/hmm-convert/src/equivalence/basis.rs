//! A basis of sparse vectors, by Gaussian elimination with pivoting.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use markov_core::lists::Lists;

use super::pair::Vector;

/// What is left of an entry counts as 0 below this share of the terms that cancelled in it. Judging
/// each entry by its own terms keeps a state whose share is tiny.
const CANCELLED: f64 = 1e-12;

#[derive(Clone, Copy, Default)]
struct Cell {
    value: f64,
    /// The largest term that went into the value; 0 for a cell that is not in use.
    scale: f64,
}

pub(super) struct Basis {
    /// Each row's pivot, where it is 1. It is 0 at the pivots of earlier rows.
    pivots: Vec<u32>,
    /// Each row's other entries, which are no larger.
    rows: Lists<(u32, f64)>,
    remainder: Remainder,
    rest: Vector,
}

/// The vector being reduced.
struct Remainder {
    cells: Vec<Cell>,
    used: Vec<u32>,
    /// For each state, the row that has its pivot there.
    row_at: Vec<Option<u32>>,
    /// The rows still to be taken off.
    pending: BinaryHeap<Reverse<u32>>,
}

impl Basis {
    pub(super) fn new(states: usize) -> Self {
        let (pivots, rows, rest, used, pending) = Default::default();
        let (row_at, cells) = (vec![None; states], vec![Cell::default(); states]);
        Self { pivots, rows, remainder: Remainder { cells, used, row_at, pending }, rest }
    }

    pub(super) fn entries(&self) -> usize {
        self.rows.total_len()
    }

    /// Adds a row if `vector` is outside the span, and says so. Finds the size of its `coordinates`
    /// along the rows, which are numbered by their pivots.
    pub(super) fn absorb(&mut self, vector: &Vector, coordinates: &mut Vector) -> bool {
        let Self { pivots, rows, remainder, rest } = self;
        coordinates.clear();
        remainder.add(1.0, vector);
        while let Some(Reverse(row)) = remainder.pending.pop() {
            if let Some(value) = remainder.take(pivots[row as usize]) {
                coordinates.push((pivots[row as usize], value.abs()));
                remainder.add(-value, rows.get(row as usize));
            }
        }
        while let Some(state) = remainder.used.pop() {
            rest.extend(remainder.take(state).map(|value| (state, value)));
        }
        let largest = (0..rest.len()).max_by(|&a, &b| rest[a].1.abs().total_cmp(&rest[b].1.abs()));
        let Some((pivot, value)) = largest.map(|at| rest.swap_remove(at)) else { return false };
        coordinates.push((pivot, value.abs()));
        remainder.row_at[pivot as usize] = Some(pivots.len() as u32);
        pivots.push(pivot);
        rows.push(rest.drain(..).map(|(state, entry)| (state, entry / value)));
        true
    }
}

impl Remainder {
    fn add(&mut self, factor: f64, vector: &[(u32, f64)]) {
        let cells = self.cells.as_mut_slice();
        for &(state, value) in vector {
            let (cell, term) = (&mut cells[state as usize], factor * value);
            if cell.scale == 0.0 {
                cell.scale = f64::MIN_POSITIVE;
                self.used.push(state);
                if let Some(row) = self.row_at[state as usize] {
                    self.pending.push(Reverse(row));
                }
            }
            cell.value += term;
            cell.scale = if term.abs() > cell.scale { term.abs() } else { cell.scale };
        }
    }

    /// Empties a cell, and gives its value unless that is only rounding.
    fn take(&mut self, state: u32) -> Option<f64> {
        let Cell { value, scale } = std::mem::take(&mut self.cells[state as usize]);
        (value.abs() > CANCELLED * scale).then_some(value)
    }
}
