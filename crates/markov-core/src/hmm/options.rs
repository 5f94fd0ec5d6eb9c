//! How to estimate.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::HmmError;

/// The parameters that estimation leaves as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frozen {
    /// The start probabilities.
    pub start: bool,
    /// The probabilities of moving from state to state.
    pub transitions: bool,
    /// What is emitted in each state or on each move.
    pub emissions: bool,
}

/// The settings of [`Trainable::fit`](super::Trainable::fit).
#[derive(Clone, Debug, PartialEq)]
pub struct FitOptions {
    /// The most Baum-Welch steps from each starting point. The default is 200.
    pub max_iterations: usize,
    /// Stop when a step changes the log-likelihood by no more than this for each observation. The
    /// default is 1e-7.
    pub tolerance: f64,
    /// How many random starting points to try besides the given model. The default, `None`, tries
    /// some only if the model has states that it does not tell apart.
    pub restarts: Option<usize>,
    /// The seed of the restarts.
    pub seed: u64,
    /// Added to the count of every probability that is not 0. The default is 0.
    pub pseudo_count: f64,
    /// What stays as it is.
    pub frozen: Frozen,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            max_iterations: 200,
            tolerance: 1e-7,
            restarts: None,
            seed: 0,
            pseudo_count: 0.0,
            frozen: Frozen::default(),
        }
    }
}

impl FitOptions {
    /// Replaces a row of probabilities by its expected `counts`, smoothed and normalised. Zeros
    /// stay, and so does a row that was never used.
    pub fn reestimate_row(&self, row: &mut [f64], counts: &[f64]) {
        let smoothed =
            |prob: f64, count: f64| if prob > 0.0 { count + self.pseudo_count } else { 0.0 };
        let sum: f64 = row.iter().zip(counts).map(|(&prob, &count)| smoothed(prob, count)).sum();
        if sum.is_normal() {
            row.iter_mut()
                .zip(counts)
                .for_each(|(prob, &count)| *prob = smoothed(*prob, count) / sum);
        }
    }

    /// Replaces a row of probabilities by a random one with the same zeros.
    pub fn randomize_row(row: &mut [f64], rng: &mut impl Rng) {
        let counts: Vec<f64> = row.iter().map(|_| rng.sample(Exp1)).collect();
        Self::default().reestimate_row(row, &counts);
    }

    pub(super) fn check(&self) -> Result<(), HmmError> {
        let numbers = [("tolerance", self.tolerance), ("pseudo-count", self.pseudo_count)];
        let wrong = numbers.into_iter().find(|(_, value)| !(0.0..f64::INFINITY).contains(value));
        wrong.map_or(Ok(()), |(name, _)| Err(HmmError::Option(name)))
    }
}
