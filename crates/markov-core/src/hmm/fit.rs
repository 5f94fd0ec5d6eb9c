//! Expectation-maximisation: the one Baum-Welch loop.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::job::Task;
use super::worker::{Room, check_stored, impossible};
use super::{FitOptions, Frozen, Hmm, HmmError, Job, Outcome, Sequence};
use crate::{Generator, LogProb, generator};

/// The restarts that a model gets by default if its states are alike.
const RESTARTS: usize = 8;

/// The fewest observations that are worth a thread's while.
const CHUNK: usize = 8192;

/// An estimated model, and how the estimation went.
#[derive(Clone, Debug)]
pub struct Fit<M> {
    /// The best model found.
    pub model: M,
    /// Its likelihood.
    pub log_likelihood: LogProb,
    /// The likelihood before each of the steps that led to it.
    pub history: Vec<LogProb>,
    /// Whether the steps stopped because they no longer helped.
    pub converged: bool,
    /// Which starting point led to it: 0 is the given model.
    pub restart: usize,
    /// The number of free parameters.
    pub parameters: usize,
    /// The number of observations.
    pub observations: usize,
}

impl<M> Fit<M> {
    /// Akaike's information criterion; lower is better.
    pub fn aic(&self) -> f64 {
        2.0 * self.parameters as f64 - 2.0 * self.log_likelihood.ln()
    }

    /// The Bayesian information criterion; lower is better.
    pub fn bic(&self) -> f64 {
        self.parameters as f64 * (self.observations as f64).ln() - 2.0 * self.log_likelihood.ln()
    }
}

/// A model whose parameters can be estimated. A form supplies all but the last three methods.
pub trait Trainable: Hmm + Clone + Send {
    /// How many numbers the expected counts take. They add up over sequences.
    fn count_len(&self) -> usize;

    /// Like [`Hmm::run`], but calls [`Job::expectations`] and adds what it shows to `counts`.
    fn count(
        &self,
        observations: &[Self::Observation],
        scratch: &mut Self::Scratch,
        job: &mut Job,
        counts: &mut [f64],
    ) -> Outcome;

    /// The model that makes `counts` likeliest; see [`FitOptions::reestimate_row`].
    #[must_use]
    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self;

    /// A random model of the same structure, from which to restart on `data`.
    #[must_use]
    fn randomized(
        &self,
        data: &[Sequence<Self::Observation>],
        frozen: Frozen,
        rng: &mut Generator,
    ) -> Self;

    /// Whether some states emit alike, a tie that Baum-Welch may never break by itself.
    fn has_twins(&self) -> bool;

    /// The number of parameters that estimation is free to choose.
    fn free_parameters(&self, frozen: Frozen) -> usize;

    /// One Baum-Welch step: the improved model, and the likelihood of this one.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    fn baum_welch_step<'a>(
        &self,
        data: impl IntoIterator<Item: Into<Sequence<'a, Self::Observation>>>,
        options: &FitOptions,
    ) -> Result<(Self, LogProb), HmmError>
    where
        Self::Observation: 'a,
    {
        let mut trainer = Trainer::new(self, data.into_iter().map(Into::into).collect(), options)?;
        let log_likelihood = trainer.expect(self)?;
        Ok((self.reestimate(&trainer.counts, options), log_likelihood))
    }

    /// Estimates the parameters by Baum-Welch, on all threads, keeping every probability of 0.
    /// Pins serve as labels: where all states are pinned, this is counting.
    ///
    /// # Errors
    ///
    /// An option is out of range, there is no observation, or a sequence does not suit this model
    /// or is impossible under it.
    fn fit<'a>(
        &self,
        data: impl IntoIterator<Item: Into<Sequence<'a, Self::Observation>>>,
        options: &FitOptions,
    ) -> Result<Fit<Self>, HmmError>
    where
        Self::Observation: 'a,
    {
        self.fit_with_progress(data, options, |_, _| {})
    }

    /// Like [`fit`](Self::fit), and after each step tells `progress` how many steps are done or
    /// were not needed, and how many there may be in all.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    fn fit_with_progress<'a>(
        &self,
        data: impl IntoIterator<Item: Into<Sequence<'a, Self::Observation>>>,
        options: &FitOptions,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Fit<Self>, HmmError>
    where
        Self::Observation: 'a,
    {
        let mut trainer = Trainer::new(self, data.into_iter().map(Into::into).collect(), options)?;
        let undecided = || !trainer.data.iter().all(is_labelled) && self.has_twins();
        let restarts = options.restarts.unwrap_or_else(|| if undecided() { RESTARTS } else { 0 });
        let steps = |climbs: usize| climbs.saturating_mul(options.max_iterations);
        let mut report = |restart, step| {
            progress(steps(restart).saturating_add(step), steps(restarts.saturating_add(1)));
        };
        let mut best = trainer.climb(self.clone(), options, &mut |step| report(0, step))?;
        let mut rng = generator(options.seed);
        for restart in 1..=restarts {
            let start = self.randomized(&trainer.data, options.frozen, &mut rng);
            let fit = trainer.climb(start, options, &mut |step| report(restart, step))?;
            tracing::debug!(restart, log_likelihood = fit.log_likelihood.ln(), "restarted");
            let margin = options.tolerance * trainer.observations as f64;
            if fit.log_likelihood.ln() > best.log_likelihood.ln() + margin {
                best = Fit { restart, ..fit };
            }
        }
        Ok(best)
    }
}

fn is_labelled<O>(sequence: &Sequence<O>) -> bool {
    let pinned = !sequence.pins.is_empty() && sequence.pins.iter().all(Option::is_some);
    pinned || sequence.observations.is_empty()
}

struct Trainer<'a, M: Hmm> {
    data: Vec<Sequence<'a, M::Observation>>,
    observations: usize,
    /// Runs of sequences that depend on the data alone, and whose counts are added in order, so
    /// that the number of threads does not change the rounding.
    chunks: Vec<Range<usize>>,
    threads: Vec<(Room<M>, Vec<f64>)>,
    counts: Vec<f64>,
}

impl<'a, M: Trainable> Trainer<'a, M> {
    fn new(
        model: &M,
        data: Vec<Sequence<'a, M::Observation>>,
        options: &FitOptions,
    ) -> Result<Self, HmmError> {
        options.check()?;
        // A chunk must outweigh the clearing and adding of its counts.
        let least = CHUNK.max(model.count_len() / 16);
        let (mut chunks, mut observations, mut begun) = (Vec::new(), 0, (0, 0));
        for (index, &sequence) in data.iter().enumerate() {
            check_stored(model, sequence).map_err(|error| error.in_sequence(index))?;
            observations += sequence.observations.len() / model.dimension();
            if observations - begun.1 >= least || index + 1 == data.len() {
                chunks.push(begun.0..index + 1);
                begun = (index + 1, observations);
            }
        }
        if observations == 0 {
            return Err(HmmError::NoData);
        }
        let threads = rayon::current_num_threads().min(chunks.len());
        let threads = (0..threads).map(|_| (Room::new(Level::new()), Vec::new())).collect();
        Ok(Self { data, observations, chunks, threads, counts: Vec::new() })
    }

    fn climb(
        &mut self,
        mut model: M,
        options: &FitOptions,
        report: &mut dyn FnMut(usize),
    ) -> Result<Fit<M>, HmmError> {
        let (parameters, observations) = (model.free_parameters(options.frozen), self.observations);
        let (mut log_likelihood, mut history, mut converged) =
            (self.expect(&model)?, vec![], false);
        while history.len() < options.max_iterations && !converged {
            model = model.reestimate(&self.counts, options);
            history.push(log_likelihood);
            let before = std::mem::replace(&mut log_likelihood, self.expect(&model)?);
            tracing::debug!(step = history.len(), log_likelihood = log_likelihood.ln(), "fitted");
            report(history.len());
            let gain = (log_likelihood.ln() - before.ln()).abs();
            converged = gain <= options.tolerance * observations as f64;
        }
        Ok(Fit { model, log_likelihood, history, converged, restart: 0, parameters, observations })
    }

    /// Fills `counts`, and returns the likelihood.
    fn expect(&mut self, model: &M) -> Result<LogProb, HmmError> {
        let Self { data, chunks, threads, counts, .. } = self;
        let mut total = 0.0;
        counts.clear();
        counts.resize(model.count_len(), 0.0);
        for wave in chunks.chunks(threads.len()) {
            let work = threads.par_iter_mut().zip(wave);
            let outcomes: Vec<_> = work
                .map(|((room, counts), chunk)| {
                    counts.clear();
                    counts.resize(model.count_len(), 0.0);
                    count_chunk(model, data, chunk.clone(), room, counts)
                })
                .collect();
            for (outcome, (_, part)) in outcomes.into_iter().zip(&*threads) {
                total += outcome?;
                counts.iter_mut().zip(part).for_each(|(sum, count)| *sum += count);
            }
        }
        Ok(LogProb::from_ln(total))
    }
}

fn count_chunk<M: Trainable>(
    model: &M,
    data: &[Sequence<M::Observation>],
    chunk: Range<usize>,
    room: &mut Room<M>,
    counts: &mut [f64],
) -> Result<f64, HmmError> {
    let count = |index: usize| {
        let Sequence { observations, pins } = data[index];
        let mut job = Job { task: Task::Posteriors, pins, tools: &mut room.tools };
        let outcome = model.count(observations, &mut room.scratch, &mut job, counts);
        outcome.map_err(|end| impossible(model, end).in_sequence(index))
    };
    chunk.map(count).sum()
}
