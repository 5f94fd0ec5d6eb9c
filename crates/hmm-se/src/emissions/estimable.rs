//! What a family of emissions adds to Baum-Welch.

use fearless_simd::Level;
use markov_core::Generator;
use markov_core::hmm::{FitOptions, Observation, Sequence};

use super::{Emissions, is_gap};

/// Emissions that can be estimated, which makes a model [`Trainable`](markov_core::hmm::Trainable).
///
/// ```
/// use hmm_se::prelude::*;
/// use hmm_se::{Emissions, Estimable, FitOptions, Shares, StateHmm, Transitions};
///
/// /// Counts of events, with a rate for each state.
/// #[derive(Clone)]
/// struct Poisson(Vec<f64>);
///
/// impl Emissions for Poisson {
///     type Observation = u32;
///
///     fn emitters(&self) -> usize {
///         self.0.len()
///     }
///
///     fn log_likelihoods(&self, events: &[u32], out: &mut [f64]) {
///         for (out, rate) in out.iter_mut().zip(&self.0) {
///             *out = (1..=events[0]).map(|k| (rate / f64::from(k)).ln()).sum::<f64>() - rate;
///         }
///     }
/// }
///
/// impl Estimable for Poisson {
///     // For each state, the time spent there and the events seen.
///     fn count_len(&self) -> usize {
///         2 * self.0.len()
///     }
///
///     fn count(&self, shares: Shares<u32>, counts: &mut [f64]) {
///         for (events, shares) in shares.iter() {
///             for (counts, share) in counts.chunks_mut(2).zip(shares) {
///                 counts[0] += share;
///                 counts[1] += share * f64::from(events[0]);
///             }
///         }
///     }
///
///     fn reestimate(&self, counts: &[f64], _: &FitOptions) -> Self {
///         let rate = |(sums, &old): (&[f64], _)| if sums[0] > 0.0 { sums[1] / sums[0] } else { old };
///         Self(counts.chunks(2).zip(&self.0).map(rate).collect())
///     }
///
///     fn free_parameters(&self) -> usize {
///         self.0.len()
///     }
/// }
///
/// let transitions = Transitions::uniform(["calm", "storm"].into_iter().collect())?;
/// let model = StateHmm::new(transitions, Poisson(vec![1.0, 10.0]))?;
/// let fit = model.fit([&[1, 3, 2, 41, u32::MAX, 39, 40, 2]], &FitOptions::default())?;
/// let rates = &fit.model.emissions().0;
/// assert!((rates[0] - 2.0).abs() < 1e-6 && (rates[1] - 40.0).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Estimable: Emissions + Clone + Send {
    /// How many numbers the sufficient statistics take. They add up over observations.
    fn count_len(&self) -> usize;

    /// Adds observations to `counts`, each weighted by the emitters' shares in it.
    fn count(&self, shares: Shares<Self::Observation>, counts: &mut [f64]);

    /// The emissions that make `counts` likeliest. An emitter may have had no share at all.
    #[must_use]
    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self;

    /// The number of parameters that estimation is free to choose.
    fn free_parameters(&self) -> usize;

    /// Random emissions of the same structure, from which to restart on `data`. By default they
    /// stay as they are, and a restart changes the transitions alone.
    #[must_use]
    fn randomized(&self, _data: &[Sequence<Self::Observation>], _rng: &mut Generator) -> Self {
        self.clone()
    }

    /// Whether two emitters are alike, so that estimation should restart without being asked to.
    fn has_twins(&self) -> bool {
        false
    }
}

/// Observations, each with the probability that each emitter emitted it.
#[derive(Clone, Copy, Debug)]
pub struct Shares<'a, O> {
    pub(crate) level: Level,
    pub(crate) observations: &'a [O],
    pub(crate) dimension: usize,
    /// A row for each observation, missing or not, padded with zeros to `stride`.
    pub(crate) table: &'a [f64],
    pub(crate) stride: usize,
    pub(crate) emitters: usize,
}

impl<'a, O: Observation> Shares<'a, O> {
    /// Each observation that is not missing, with a share for each emitter.
    pub fn iter(self) -> impl Iterator<Item = (&'a [O], &'a [f64])> {
        let rows = self.table.chunks_exact(self.stride).map(move |row| &row[..self.emitters]);
        self.observations.chunks_exact(self.dimension).zip(rows).filter(|row| !is_gap(row.0))
    }
}
