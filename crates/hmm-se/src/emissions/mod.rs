//! Families of emissions.

mod categorical;
mod estimable;
mod gaussian;
mod gaussian_file;
mod gaussian_fit;
mod precomputed;

pub use categorical::Categorical;
pub(crate) use categorical::Table;
pub use estimable::{Estimable, Shares};
use fearless_simd::Level;
pub use gaussian::Gaussian;
use markov_core::SymbolId;
use markov_core::hmm::{HmmError, Observation};
pub use precomputed::Precomputed;
use rand::Rng;

/// How likely each emitter is to emit an observation. An emitter is a state of a
/// [`StateHmm`](crate::StateHmm), or a transition of a [`TransitionHmm`](crate::TransitionHmm).
///
/// Two methods give a model of your own every kind of inference:
///
/// ```
/// use hmm_se::{Emissions, Hmm, StateHmm, StateId, Transitions};
///
/// /// Waiting times, with a rate for each state.
/// struct Exponential(Vec<f64>);
///
/// impl Emissions for Exponential {
///     type Observation = f64;
///
///     fn emitters(&self) -> usize {
///         self.0.len()
///     }
///
///     fn log_likelihoods(&self, wait: &[f64], out: &mut [f64]) {
///         for (out, rate) in out.iter_mut().zip(&self.0) {
///             *out = rate.ln() - rate * wait[0];
///         }
///     }
/// }
///
/// let transitions = Transitions::uniform(["busy", "idle"].into_iter().collect())?;
/// let model = StateHmm::new(transitions, Exponential(vec![10.0, 0.1]))?;
/// assert_eq!(*model.viterbi(&[0.05, 30.0])?.states, [StateId(0), StateId(1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Emissions: Sync {
    /// What sequences are made of.
    type Observation: Observation;

    /// The number of emitters.
    fn emitters(&self) -> usize;

    /// Writes each emitter's log-likelihood of one observation. That is never wholly missing,
    /// though some items of a vector may be. Minus infinity means impossible, and so does NaN.
    fn log_likelihoods(&self, observation: &[Self::Observation], out: &mut [f64]);

    /// How many items of a sequence make one observation.
    fn dimension(&self) -> usize {
        1
    }

    /// Refuses a sequence with an observation that this family cannot take.
    fn check(&self, _observations: &[Self::Observation]) -> Result<(), HmmError> {
        Ok(())
    }

    /// [`log_likelihoods`](Self::log_likelihoods) for many observations, with a row of `out` for
    /// each. Rows are padded to whole vectors; what is written to the padding, or for a missing
    /// observation, is ignored. Replace this to work in batches or with vector instructions.
    fn fill(
        &self,
        _level: Level,
        observations: &[Self::Observation],
        stride: usize,
        out: &mut [f64],
    ) {
        for (observation, row) in observations.chunks(self.dimension()).zip(out.chunks_mut(stride))
        {
            if !is_gap(observation) {
                self.log_likelihoods(observation, &mut row[..self.emitters()]);
            }
        }
    }

    /// A family that is [`Categorical`] underneath says so, and its tables are then used as they are.
    #[doc(hidden)]
    fn as_categorical<'a>(
        &'a self,
        _observations: &'a [Self::Observation],
    ) -> Option<(&'a Categorical, &'a [SymbolId])> {
        None
    }
}

/// Emissions that can be drawn at random, which makes a model
/// [`Generative`](markov_core::hmm::Generative).
pub trait Sampled: Emissions {
    /// Appends one observation from `emitter`. [`Rng`] is that of the re-exported [`rand`].
    fn draw(&self, emitter: usize, rng: &mut impl Rng, emitted: &mut Vec<Self::Observation>);

    /// The mean of what `emitter` emits, if that is numbers. Drawings show it.
    fn expectation(&self, _emitter: usize) -> Option<Vec<f64>> {
        None
    }

    /// The observation that ends a sequence, if there is one.
    fn end(&self) -> Option<Self::Observation> {
        None
    }
}

/// Whether a whole observation is missing.
#[inline]
pub(crate) fn is_gap(observation: &[impl Observation]) -> bool {
    observation.iter().all(|item| item.is_missing())
}

/// [`Emissions::check`] for vectors, each wholly missing or with every number `allowed`.
fn check_numbers(
    numbers: &[f64],
    dimension: usize,
    allowed: impl Fn(f64) -> bool,
) -> Result<(), HmmError> {
    if numbers.iter().fold(true, |all, &number| all & allowed(number)) {
        return Ok(());
    }
    let present = numbers.chunks(dimension).enumerate();
    let mut present = present.filter(|(_, vector)| !is_gap(vector));
    present.try_for_each(|(position, vector)| {
        match vector.iter().find(|&&number| !allowed(number)) {
            Some(number) => {
                Err(HmmError::Observation { position, cause: format!("holds {number}") })
            }
            None => Ok(()),
        }
    })
}

/// Whether two of the lists are equal.
fn any_equal<T: Ord>(lists: impl Iterator<Item = Vec<T>>) -> bool {
    let mut seen = std::collections::BTreeSet::new();
    !lists.into_iter().all(|list| seen.insert(list))
}
