//! Pruning the weights, and rounding them to bytes.

use markov_core::trellis::integer::Moves;

use super::Trained;
use super::examples::Feature;
use crate::crf::features::Spelling;
use crate::crf::leads::MOST_CAUTION;
use crate::crf::table::Table;
use crate::crf::weights::{Packer, QUAD, STEPS_PER_NAT};
use crate::crf::{Crf, guest_key, padding};

/// A quad is left out if it is worth less than this. Its worth is the sum of its squared weights,
/// which counts for more in a frequent feature, and for less in a later quad, whose states are rarer.
const LEAST_WORTH: f32 = 0.0045;
/// What the quads that are kept must be worth beyond that, in proportion, to pay for a slot.
const SLOT_COST: f32 = 0.5;
/// The few features with a larger weight are used the most. They are kept whole, and centred.
const CENTRED_WEIGHT: f32 = 0.75;
/// A smaller corpus is pruned less, as its weights and its model are smaller, and settles later.
const FULL_TOKENS: f32 = 200_000.0;

impl Trained<'_> {
    pub(crate) fn compile(&self) -> Crf {
        let width = self.states.width();
        // Frequent features come first, so that the weights in use are close together.
        let mut features: Vec<_> = self.features.iter().collect();
        features.sort_by_key(|feature| (feature.count.leading_zeros(), feature.is_link));
        let (mut packer, mut of_words, mut links) = (Packer::default(), Vec::new(), Vec::new());
        for feature in features {
            let entries = if feature.is_link { &mut links } else { &mut of_words };
            entries.extend(self.pack(feature, &mut packer).map(|weights| (feature.key, weights)));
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
            padding: padding(&self.states),
            moves: Moves::new(self.states.len(), score),
            caution: (f32::from(MOST_CAUTION) * (1.0 - self.fullness())) as u8,
            word_count: self.corpus.words.len(),
            lexicon: Table::new(
                self.profiles.whole().map(|(key, profile)| (key, profile.0)).collect(),
            ),
            guests: Table::new(guests),
            features: Table::new(of_words),
            links: Table::new(links),
            weights: packer.finish().into(),
            scratch: Default::default(),
        }
    }

    /// From 0 for an empty corpus to 1 for a large one.
    fn fullness(&self) -> f32 {
        (self.corpus.token_count() as f32 / FULL_TOKENS).min(1.0)
    }

    /// Stores what is worth keeping of a feature, if anything is.
    fn pack(&self, feature: &Feature, packer: &mut Packer) -> Option<u32> {
        let (width, rows) = (self.states.width(), feature.rows());
        let learned = &self.weights[rows.start * width..rows.end * width];
        let least = LEAST_WORTH * self.fullness().powi(2) / (feature.count as f32).sqrt().sqrt();
        let profit = |at: usize, quad: &[f32; QUAD]| {
            quad.iter().map(|nats| nats * nats).sum::<f32>() / (1.0 + at as f32).sqrt() - least
        };
        let quads =
            learned.chunks_exact(width).flat_map(|row| row.as_chunks().0.iter().enumerate());
        if quads.map(|(at, quad)| profit(at, quad).max(0.0)).sum::<f32>() <= SLOT_COST * least {
            return None;
        }
        // A rare feature has learned only its middle row, and is read like any of its kind.
        let missing = vec![0.0; ((2 * usize::from(feature.reach) + 1) * width - learned.len()) / 2];
        let mut rows = [&missing, learned, &missing].concat();
        if learned.iter().any(|nats| nats.abs() > CENTRED_WEIGHT) {
            rows.chunks_exact_mut(width).for_each(|row| centre(&mut row[..self.states.len()]));
            return packer.push(&rows, width, |_, _| true);
        }
        packer.push(&rows, width, |at, quad| profit(at, quad) > 0.0)
    }
}

/// Only differences count, and these take the fewest steps around zero.
fn centre(row: &mut [f32]) {
    let (least, most) = row
        .iter()
        .fold((0.0_f32, 0.0_f32), |(least, most), &nats| (least.min(nats), most.max(nats)));
    row.iter_mut().for_each(|nats| *nats -= least.midpoint(most));
}
