//! From a corpus to floating-point weights, and from those to the model.

mod compile;
mod exact;
mod examples;
mod floats;
mod learner;
mod profiles;
mod quads;
mod sentence;

use fearless_simd::{Level, dispatch};
use rand::seq::SliceRandom;

use self::examples::{Examples, Features};
use self::floats::Floats;
use self::learner::{DROPOUT, Learner};
use self::profiles::Profiles;
use super::states::States;
use super::with_width;
use crate::{Corpus, TrainOptions};

const PASSES: usize = 8;
/// A small corpus gets more passes, up to `MOST_PASSES`, to see about this many tokens in all.
const LEAST_TOKENS: usize = 1_000_000;
const MOST_PASSES: usize = 40;

/// A model before its weights are pruned and rounded.
pub(crate) struct Trained<'a> {
    corpus: &'a Corpus,
    states: States,
    profiles: Profiles,
    features: Features,
    /// The features' rows, each as wide as `states`.
    weights: Floats,
    /// A row of scores for each source.
    moves: Floats,
}

impl<'a> Trained<'a> {
    pub(crate) fn new(corpus: &'a Corpus, options: &TrainOptions<'_>) -> Self {
        let (states, right) = States::choose(corpus);
        let (profiles, mut features) = (Profiles::new(corpus, &right), Features::default());
        let examples = Examples::new(corpus, &profiles, &mut features);
        let (rows, width) = (features.rows, states.width());
        tracing::debug!(states = states.len(), rows, "chose the features");

        let usual = (LEAST_TOKENS / corpus.token_count()).clamp(PASSES, MOST_PASSES);
        let passes = options.passes.unwrap_or(usual).max(1);
        // The mean of the weights after each of the last passes is steadier than any one of them.
        let averaged = passes.div_ceil(3);
        let mut rng = markov_core::generator(options.seed);
        let mut learner = Learner::new(&examples, &right, states.len(), [rows, width], &mut rng);
        let (mut weights, mut moves) =
            (Floats::new(0.0, rows * width), Floats::new(0.0, width * width));
        let mut sentences: Vec<_> = corpus.ranges().collect();
        for pass in 0..passes {
            options.report(pass, passes);
            sentences.shuffle(&mut rng);
            dispatch!(Level::new(), simd => {
                with_width!(width => learner.pass(simd, width, &sentences, &mut rng));
                if pass + averaged >= passes {
                    let share = 1.0 / averaged as f32;
                    floats::add_scaled(simd, &mut weights, share * (1.0 - DROPOUT), &learner.features.weights);
                    floats::add_scaled(simd, &mut moves, share, &learner.moves.scores.weights);
                }
            });
            tracing::debug!("finished pass {} of {passes}", pass + 1);
        }
        options.report(passes, passes);
        let mut trained = Self { corpus, states, profiles, features, weights, moves };
        trained.group_states();
        trained
    }

    /// Makes of it what a very long training would.
    #[cfg(test)]
    pub(super) fn magnify(&mut self, factor: f32) {
        self.weights.iter_mut().chain(&mut *self.moves).for_each(|weight| *weight *= factor);
    }
}
