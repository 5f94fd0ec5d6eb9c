//! The one source of randomness.

use rand::SeedableRng;

/// The generator behind every seeded result. It is named, unlike `StdRng`, so that a seed gives
/// the same stream on every machine and in every release.
pub type Generator = rand_chacha::ChaCha8Rng;

/// A [`Generator`] started from `seed`.
///
/// ```
/// assert_eq!(markov_core::generator(7), markov_core::generator(7));
/// ```
pub fn generator(seed: u64) -> Generator {
    Generator::seed_from_u64(seed)
}
