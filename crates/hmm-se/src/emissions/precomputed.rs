//! Log-likelihoods that another model has worked out.

use markov_core::hmm::HmmError;

use super::{Emissions, check_numbers};

/// Emissions whose observations are the log-likelihoods themselves, one for each of this many
/// emitters: the output of an acoustic or neural model, ready to be decoded.
///
/// ```
/// use hmm_se::{Hmm, Precomputed, StateHmm, StateId, Transitions};
///
/// let transitions = Transitions::uniform(["silence", "speech"].into_iter().collect())?;
/// let model = StateHmm::new(transitions, Precomputed(2))?;
/// let frames = [[-1.0, -7.5], [-9000.0, -8000.0]];
/// assert_eq!(*model.viterbi(frames.as_flattened())?.states, [StateId(0), StateId(1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precomputed(pub usize);

impl Emissions for Precomputed {
    type Observation = f64;

    fn emitters(&self) -> usize {
        self.0
    }

    fn dimension(&self) -> usize {
        self.0
    }

    fn check(&self, observations: &[f64]) -> Result<(), HmmError> {
        check_numbers(observations, self.0, |number| number < f64::INFINITY)
    }

    fn log_likelihoods(&self, observation: &[f64], out: &mut [f64]) {
        out.copy_from_slice(observation);
    }
}
