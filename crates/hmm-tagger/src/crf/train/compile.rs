//! Pruning the weights, and rounding them to bytes.

use markov_core::trellis::integer::{LANES, Moves};

use super::Trained;
use super::examples::Feature;
use crate::crf::features::Spelling;
use crate::crf::table::Table;
use crate::crf::weights::{Block, SPARSE, STEPS_PER_NAT, Weights};
use crate::crf::{Crf, guest_key};

/// A weight's importance is its size in nats, times the fourth root of its feature's count. A
/// feature is left out if it has no weight more important than this.
const LEAST_WEIGHT: f32 = 0.14;
/// A whole row is stored only for the sake of a weight more important than this.
const LEAST_ROW_WEIGHT: f32 = 0.33;
/// A smaller corpus is pruned less, in proportion: its weights are smaller, and so is its model.
const FULLY_PRUNED_TOKENS: f32 = 200_000.0;

fn steps(nats: f32) -> i8 {
    ((nats * STEPS_PER_NAT).round() as i8).max(-i8::MAX)
}

fn largest(weights: &[f32]) -> f32 {
    f32::from_bits(weights.iter().fold(0, |largest, weight| weight.abs().to_bits().max(largest)))
}

/// The states of the largest weights, the largest first: one more than a sparse feature holds.
fn strongest(row: &[f32]) -> [usize; SPARSE + 1] {
    // A weight's size orders as its bits do, of which the lowest can hold its state.
    let ranks = (0..).zip(row).map(|(state, weight)| weight.abs().to_bits() & !0xff | state);
    let mut above = u32::MAX;
    std::array::from_fn(|_| {
        above = ranks.clone().map(|rank| if rank < above { rank } else { 0 }).fold(0, u32::max);
        (above & 0xff) as usize
    })
}

impl Trained<'_> {
    pub(crate) fn compile(&self) -> Crf {
        let width = self.states.width();
        // Frequent features come first, so that the rows in use are close together.
        let mut features: Vec<_> = self.features.iter().collect();
        features.sort_by_key(|feature| feature.count.leading_zeros());
        let (mut blocks, mut of_words, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for feature in features {
            let entries = if feature.is_link { &mut links } else { &mut of_words };
            entries.extend(self.pruned(feature, &mut blocks).map(|weights| (feature.key, weights)));
        }

        let (mut spelling, mut guests) = (Spelling::default(), Vec::new());
        for (word, tag) in self.states.guests_of_words(self.corpus) {
            spelling.read(self.corpus.words.name(word));
            let state = self.states.homes[tag.index()];
            guests.push((guest_key(spelling.exact, state.into()), u32::from(tag) + 1));
        }
        let score =
            |from: usize, to: usize| (self.moves[from * width + to] * STEPS_PER_NAT).round() as i16;
        Crf {
            states: self.states.clone(),
            has_guests: self.states.has_guests(),
            moves: Moves::new(self.states.len(), score),
            word_count: self.corpus.words.len(),
            lexicon: Table::new(
                self.profiles.whole().map(|(key, profile)| (key, profile.0)).collect(),
            ),
            guests: Table::new(guests),
            features: Table::new(of_words),
            links: Table::new(links),
            blocks: blocks.into(),
            scratch: Default::default(),
        }
    }

    /// What is kept of a feature. Whole rows are added to `blocks`.
    fn pruned(&self, feature: &Feature, blocks: &mut Vec<Block>) -> Option<Weights> {
        let (width, rows) = (self.states.width(), feature.rows());
        let mut rows = &self.weights[rows.start * width..rows.end * width];
        let leniency = (FULLY_PRUNED_TOKENS / self.corpus.token_count() as f32).max(1.0);
        let importance = (feature.count as f32).sqrt().sqrt() * leniency;
        let least = if rows.len() == width { LEAST_WEIGHT } else { LEAST_ROW_WEIGHT };
        let matters = |row: &[f32]| largest(row) * importance > least;
        while !matters(&rows[..width]) && !matters(&rows[rows.len() - width..]) {
            rows = rows.get(width..rows.len() - width)?;
        }
        if rows.len() == width {
            let [kept @ .., lost] = strongest(rows);
            if rows[lost].abs() * importance <= LEAST_ROW_WEIGHT {
                return Some(Weights::sparse(kept.map(|state| (state as u8, steps(rows[state])))));
            }
        }
        let first = blocks.len() * LANES / width;
        blocks.extend(rows.as_chunks().0.iter().map(|weights| Block(weights.map(steps))));
        Some(Weights::dense(rows.len() / width / 2, first))
    }
}
