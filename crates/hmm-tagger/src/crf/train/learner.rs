//! Fitting the weights: AdaGrad on the likelihood of each sentence's states.

use std::ops::Range;

use fearless_simd::prelude::*;
use markov_core::Generator;
use markov_core::trellis::{Summer, exp_in_place};
use rand::RngExt;

use super::examples::{Examples, NO_ROW};
use super::floats::{AdaGrad, Floats, LINE, add_scaled, load, sum_rows};
use super::sentence::{Emissions, Sentence};
use crate::crf::features::{LINKS, MAX_FEATURES, WINDOW};

/// The share of features that each token is scored without, so that none is relied on alone.
pub(super) const DROPOUT: f32 = 0.3;
/// The right state should win by this many nats.
const MARGIN: f32 = 2.0;
const RATE: f32 = 0.1;
/// A token whose right state lacks less probability than this teaches its features nothing.
const LEAST_ERROR: f32 = 0.02;
/// A vector of states with no larger error is left as it is.
const LEAST_GRADIENT: f32 = 0.001;
/// Moves change after about this many tokens, since all their weights are then worked out anew.
const TOKENS_PER_BATCH: usize = 256;
/// Bounds a move's score, so that no state's share of a sum can vanish and later matter.
const MAX_MOVE: f32 = 8.0;

const MAX_ROWS: usize = WINDOW * MAX_FEATURES + LINKS;
const COIN_TOSSES: usize = 1 << 13;

/// The scores of moves between states, and what has been seen of them since they last changed.
pub(super) struct MoveLearner {
    pub(super) scores: AdaGrad,
    /// The exponentials of the scores, by source and by target.
    weights: [Floats; 2],
    /// Expected counts, yet to be multiplied by the weights.
    expected: Floats,
    observed: Floats,
    tokens: usize,
}

impl MoveLearner {
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, width: usize) {
        let [by_source, by_target] = &mut self.weights;
        for at in (0..width * width).step_by(LINE) {
            let expected = load(simd, &self.expected, at) * load(simd, by_source, at);
            self.scores.step([at].into_iter(), expected - load(simd, &self.observed, at), RATE);
        }
        for (weight, score) in by_source.iter_mut().zip(&mut *self.scores.weights) {
            *score = score.clamp(-MAX_MOVE, MAX_MOVE);
            *weight = *score - MAX_MOVE;
        }
        exp_in_place(simd, by_source);
        by_source.iter_mut().for_each(|weight| *weight *= MAX_MOVE.exp());
        for (to, row) in by_target.chunks_exact_mut(width).enumerate() {
            row.iter_mut()
                .zip(by_source.chunks_exact(width))
                .for_each(|(into, from)| *into = from[to]);
        }
        self.expected.fill(0.0);
        self.observed.fill(0.0);
        self.tokens = 0;
    }
}

pub(super) struct Learner<'a> {
    examples: &'a Examples,
    /// Each token's right state.
    right: &'a [u8],
    state_count: usize,
    pub(super) features: AdaGrad,
    pub(super) moves: MoveLearner,
    /// 1 to keep a feature and 0 to drop it. Each token reads from a random place.
    tosses: Vec<u8>,
    /// The rows kept for each token of the sentence, and where each token's start.
    kept: Vec<u32>,
    starts: Vec<usize>,
    emissions: Emissions,
    summer: Summer<f32>,
}

impl<'a> Learner<'a> {
    pub(super) fn new(
        examples: &'a Examples,
        right: &'a [u8],
        state_count: usize,
        [rows, width]: [usize; 2],
        rng: &mut Generator,
    ) -> Self {
        let square = |value| Floats::new(value, width * width);
        let moves = MoveLearner {
            scores: AdaGrad::new(width * width, 1.0),
            weights: [square(1.0), square(1.0)],
            expected: square(0.0),
            observed: square(0.0),
            tokens: 0,
        };
        let tosses =
            (0..COIN_TOSSES + MAX_ROWS).map(|_| u8::from(rng.random::<f32>() >= DROPOUT)).collect();
        let (features, (kept, starts, emissions, summer)) =
            (AdaGrad::new(rows * width, 0.01), Default::default());
        Self {
            examples,
            right,
            state_count,
            features,
            moves,
            tosses,
            kept,
            starts,
            emissions,
            summer,
        }
    }

    /// Learns from each sentence in turn.
    #[inline(always)]
    pub(super) fn pass<S: Simd>(
        &mut self,
        simd: S,
        width: usize,
        sentences: &[Range<usize>],
        rng: &mut Generator,
    ) {
        for sentence in sentences {
            self.drop_features(sentence, rng);
            self.score(simd, width, &self.right[sentence.clone()]);
            self.correct(simd, width, &self.right[sentence.clone()]);
            self.moves.tokens += sentence.len();
            if self.moves.tokens >= TOKENS_PER_BATCH {
                self.moves.step(simd, width);
            }
        }
        self.moves.step(simd, width);
    }

    #[inline(always)]
    fn drop_features(&mut self, sentence: &Range<usize>, rng: &mut Generator) {
        let mut end = 0;
        self.starts.clear();
        self.starts.push(0);
        for at in sentence.clone() {
            self.kept.resize(self.kept.len().max(end + MAX_ROWS), NO_ROW);
            let (kept, mut tosses) =
                (&mut self.kept[..], &self.tosses[rng.random::<u32>() as usize % COIN_TOSSES..]);
            for rows in self.examples.rows(sentence, at) {
                for (&row, &toss) in rows.iter().zip(tosses) {
                    kept[end] = row;
                    end += usize::from(toss & u8::from(row != NO_ROW));
                }
                tosses = &tosses[rows.len()..];
            }
            self.starts.push(end);
        }
    }

    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, width: usize, right: &[u8]) {
        self.emissions.start(right.len(), width);
        for (kept, &right) in self.starts.windows(2).zip(right) {
            let scores = self.emissions.next(width);
            sum_rows(simd, scores, &self.features.weights, &self.kept[kept[0]..kept[1]]);
            scores[self.state_count..].fill(f32::NEG_INFINITY);
            scores[usize::from(right)] -= MARGIN;
            self.emissions.push(simd, width, right.into());
        }
    }

    #[inline(always)]
    fn correct<S: Simd>(&mut self, simd: S, width: usize, right: &[u8]) {
        let MoveLearner { weights: [by_source, by_target], expected, observed, .. } =
            &mut self.moves;
        let sentence =
            Sentence { simd, width, emissions: &self.emissions, moves: [by_source, by_target] };
        let mut errors = [0.0; 256];
        // The right states are always a path, so the sum cannot fail.
        let _ = self.summer.expectations(
            &sentence,
            #[inline(always)]
            |flow| {
                let (column, state) = (flow.column, usize::from(right[flow.column]));
                if let (Some(last), Some((before, after))) = (column.checked_sub(1), flow.factors())
                {
                    observed[usize::from(right[last]) * width + state] += 1.0;
                    for from in sentence.likely(last).iter().map(|&from| usize::from(from)) {
                        add_scaled(
                            simd,
                            &mut expected[from * width..][..width],
                            before[from],
                            &after[..width],
                        );
                    }
                }
                if flow.states[state] > 1.0 - LEAST_ERROR {
                    return;
                }
                errors[..width].copy_from_slice(flow.states);
                errors[state] -= 1.0;
                let rows = &self.kept[self.starts[column]..self.starts[column + 1]];
                for at in (0..width).step_by(LINE) {
                    let gradient = load(simd, &errors, at);
                    if gradient.abs().simd_gt(LEAST_GRADIENT).any_true() {
                        self.features.step(
                            rows.iter().map(|&row| row as usize * width + at),
                            gradient,
                            RATE,
                        );
                    }
                }
            },
        );
    }
}
