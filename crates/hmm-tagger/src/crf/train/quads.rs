//! Numbering the states so that those which the same features speak of share a quad.

use super::Trained;
use crate::crf::weights::QUAD;

/// About this many rows are looked at.
const SAMPLE: usize = 1 << 14;
/// A feature speaks of a state if its weight is larger than this.
const LEAST_WEIGHT: f32 = 0.04;

impl Trained<'_> {
    /// Renumbers the states. Profiles keep the old numbers, which serve only to make keys.
    pub(super) fn group_states(&mut self) {
        let (order, width) = (self.order(), self.states.width());
        let mut old = vec![0.0; width];
        for row in self.weights.chunks_exact_mut(width).chain(self.moves.chunks_exact_mut(width)) {
            old.copy_from_slice(row);
            row.iter_mut().zip(&order).for_each(|(weight, &state)| *weight = old[state]);
        }
        let old = self.moves.clone();
        for (row, &state) in self.moves.chunks_exact_mut(width).zip(&order) {
            row.copy_from_slice(&old[state * width..][..width]);
        }
        self.states.renumber(&order);
    }

    /// Starts each quad with the state that most rows speak of, and adds those whose rows overlap
    /// most with the quad's.
    fn order(&self) -> Vec<usize> {
        let rows = self.weights.chunks_exact(self.states.width());
        let mut left: Vec<_> =
            (0..self.states.len()).map(|state| (state, vec![0_u64; SAMPLE / 64])).collect();
        for (at, row) in rows.clone().step_by(rows.len().div_ceil(SAMPLE)).enumerate() {
            for ((_, bits), weight) in left.iter_mut().zip(row) {
                bits[at / 64] |= u64::from(weight.abs() > LEAST_WEIGHT) << (at % 64);
            }
        }
        left.sort_by_cached_key(|(_, bits)| {
            !bits.iter().map(|bits| bits.count_ones()).sum::<u32>()
        });
        let (mut order, mut quad) = (Vec::new(), vec![0; SAMPLE / 64]);
        while !left.is_empty() {
            if order.len() % QUAD == 0 {
                quad.fill(0);
            }
            // Of equals the last is taken, and all are equal beside an empty quad.
            let overlaps = left.iter().map(|(_, bits)| overlap(&quad, bits)).enumerate().rev();
            let best = overlaps.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            let (state, bits) = left.remove(best);
            quad.iter_mut().zip(bits).for_each(|(quad, bits)| *quad |= bits);
            order.push(state);
        }
        order
    }
}

/// The share of two sets' members that are in both.
fn overlap(left: &[u64], right: &[u64]) -> f32 {
    let (both, either) = left.iter().zip(right).fold((0, 1), |(both, either), (left, right)| {
        (both + (left & right).count_ones(), either + (left | right).count_ones())
    });
    both as f32 / either as f32
}
