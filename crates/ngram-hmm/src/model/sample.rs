//! Drawing words and sentences.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use markov_core::Distribution;
use rand::{Rng, RngExt};

use super::{Context, Model};
use crate::WordId;
use crate::search::{ABSENT, Search};
use crate::weight::Weight;

/// A context with more followers than this keeps their running sums.
const SCANNED: usize = 8;

/// After this many rejected draws, the whole distribution is worked out instead.
const MAX_DRAWS: u32 = 1000;

/// Draws from a model, without ever giving `<unk>`. It borrows the model, and gets faster as it
/// meets the same contexts again.
///
/// ```
/// # let mut counter = ngram_hmm::Counter::new(Default::default())?;
/// # counter.add_line("a b")?;
/// # let model = counter.train()?;
/// let words = model.sampler().sentence(model.start(), 20, &mut ngram_hmm::generator(1));
/// assert!(words.iter().all(|&word| ["a", "b"].contains(&model.vocabulary().name(word))));
/// # Ok::<(), ngram_hmm::Error>(())
/// ```
pub struct Sampler<'m> {
    model: &'m Model,
    /// The running sums of probability, by the followers' order and first place.
    sums: HashMap<(usize, u32), Sums>,
    /// How many more sums may be kept. Only a wrong file, whose contexts share their followers,
    /// asks for more than one for each n-gram.
    room: usize,
}

/// Running sums with a guide table (Chen and Asau 1974), which spares a bisection's waits for
/// memory.
struct Sums {
    sums: Box<[f64]>,
    /// For each equal slice of the sums' range, how many of them lie in the slices before it.
    guide: Box<[u32]>,
    slices_per_unit: f64,
}

impl Sums {
    fn new(sums: Box<[f64]>) -> Self {
        let slices = sums.len() / 2;
        let slices_per_unit = slices as f64 / sums.last().unwrap_or(&1.0);
        let mut guide = vec![0];
        for (sum, before) in sums.iter().zip(0..) {
            guide.resize(
                guide.len().max(((sum * slices_per_unit) as usize).min(slices) + 1),
                before,
            );
        }
        Self { sums, guide: guide.into(), slices_per_unit }
    }

    /// The first sum that passes `point`.
    fn passing(&self, point: f64) -> Option<usize> {
        let from = *self.guide.get((point * self.slices_per_unit) as usize)? as usize;
        Some(from + self.sums[from..].iter().position(|&sum| sum > point)?)
    }
}

impl Model {
    /// A worker for generating text.
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler { model: self, sums: HashMap::default(), room: self.sizes().iter().sum() }
    }
}

impl Sampler<'_> {
    /// The words from `context` up to the end of the sentence, or the first `max_words` of them.
    pub fn sentence(
        &mut self,
        mut context: Context,
        max_words: usize,
        rng: &mut impl Rng,
    ) -> Vec<WordId> {
        let next = || {
            let word = self.word(context, rng).filter(|&word| word != WordId::END)?;
            context = self.model.step(context, word).1;
            Some(word)
        };
        std::iter::from_fn(next).take(max_words).collect()
    }

    /// The next word, which may be `</s>`; `None` if no known word can follow.
    pub fn word(&mut self, context: Context, rng: &mut impl Rng) -> Option<WordId> {
        let mut draws = 0;
        while let Some(word) = self.draw(context, context.words(), &mut draws, rng) {
            if word != WordId::UNKNOWN {
                return Some(word);
            }
        }
        let mut probs = self.model.distribution(context);
        probs[WordId::UNKNOWN.index()] = 0.0;
        Some(WordId(Distribution::from_weights(probs).ok()?.sample(rng) as u32))
    }

    /// Takes a listed follower of the last `depth` words, or else backs off until the shorter
    /// context gives a word that is not listed. This never visits the whole vocabulary.
    fn draw(
        &mut self,
        context: Context,
        depth: usize,
        draws: &mut u32,
        rng: &mut impl Rng,
    ) -> Option<WordId> {
        *draws += 1;
        if *draws > MAX_DRAWS {
            return None;
        }
        let (level, (backoff, places)) =
            (&self.model.levels[depth], self.model.listed(context, depth));
        if let Some(place) = self.pick(depth, places.clone(), rng.random()) {
            return Some(level.words[place as usize]);
        }
        if backoff == Weight::NEVER {
            // Only the rounding of the weights left the point beyond the listed words.
            return None;
        }
        loop {
            let word = self.draw(context, depth.checked_sub(1)?, draws, rng)?;
            let search = Search { start: places.start, end: places.end, word };
            if self.model.followers(level).find(search) == ABSENT {
                return Some(word);
            }
        }
    }

    /// The first of `places` at which the running sum passes `point`.
    fn pick(&mut self, depth: usize, places: Range<u32>, point: f64) -> Option<u32> {
        let level = &self.model.levels[depth];
        let mut running = places.clone().scan(0.0, |sum, place| {
            *sum += level.prob(place)?.wide().prob();
            Some(*sum)
        });
        let passed = if places.len() <= SCANNED {
            running.position(|sum| sum > point)?
        } else {
            match self.sums.entry((depth, places.start)) {
                Entry::Occupied(kept) => kept.get().passing(point)?,
                Entry::Vacant(free) => {
                    self.room = self.room.checked_sub(places.len())?;
                    free.insert(Sums::new(running.collect())).passing(point)?
                }
            }
        };
        places.into_iter().nth(passed)
    }
}
