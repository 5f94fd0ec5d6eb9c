//! A basis of sparse vectors, by Gaussian elimination with pivoting.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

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
    /// Each row's pivot, where it is 1, and its other entries, which are no larger. It is 0 at the
    /// pivots of earlier rows.
    rows: Vec<(u32, Vector)>,
    /// For each state, the row that has its pivot there.
    row_at: Vec<Option<u32>>,
    pub(super) entries: usize,
    /// The vector being reduced, the cells that it uses, and the rows still to be taken off it.
    cells: Vec<Cell>,
    used: Vec<u32>,
    pending: BinaryHeap<Reverse<u32>>,
}

impl Basis {
    pub(super) fn new(states: usize) -> Self {
        let (rows, used, pending) = Default::default();
        let (row_at, cells) = (vec![None; states], vec![Cell::default(); states]);
        Self { rows, row_at, entries: 0, cells, used, pending }
    }

    pub(super) fn rank(&self) -> usize {
        self.rows.len()
    }

    /// Adds a row if `vector` is outside the span. Gives the size of its coordinate along each row,
    /// which is numbered by its pivot.
    pub(super) fn absorb(&mut self, vector: &Vector) -> Vector {
        let mut coordinates = Vector::new();
        self.add(1.0, vector);
        while let Some(Reverse(index)) = self.pending.pop() {
            let (pivot, row) = std::mem::take(&mut self.rows[index as usize]);
            if let Some(value) = self.take(pivot) {
                coordinates.push((pivot, value.abs()));
                self.add(-value, &row);
            }
            self.rows[index as usize] = (pivot, row);
        }
        let mut rest = Vector::new();
        while let Some(state) = self.used.pop() {
            rest.extend(self.take(state).map(|value| (state, value)));
        }
        if let Some(largest) =
            (0..rest.len()).max_by(|&a, &b| rest[a].1.abs().total_cmp(&rest[b].1.abs()))
        {
            let (pivot, value) = rest.swap_remove(largest);
            rest.iter_mut().for_each(|entry| entry.1 /= value);
            coordinates.push((pivot, value.abs()));
            self.entries += rest.len();
            self.row_at[pivot as usize] = Some(self.rows.len() as u32);
            self.rows.push((pivot, rest));
        }
        coordinates
    }

    fn add(&mut self, factor: f64, vector: &Vector) {
        for &(state, value) in vector {
            let (cell, term) = (&mut self.cells[state as usize], factor * value);
            if cell.scale == 0.0 {
                cell.scale = f64::MIN_POSITIVE;
                self.used.push(state);
                self.pending.extend(self.row_at[state as usize].map(Reverse));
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
