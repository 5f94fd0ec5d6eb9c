//! The model's part in Baum-Welch. Its counts are those of the transitions, then the emissions'.

use markov_core::Generator;
use markov_core::hmm::{FitOptions, Frozen, Job, Outcome, Sequence, Trainable};

use crate::likelihoods::Likelihoods;
use crate::transition_matrices::factor_counts;
use crate::{Estimable, Scratch, SeparateHmm, Shares, state_trellis, transition_trellis};

impl<E: Estimable, const ON_TRANSITIONS: bool> Trainable for SeparateHmm<E, ON_TRANSITIONS> {
    fn count_len(&self) -> usize {
        match self.as_arcs(&[]) {
            Some((matrices, ..)) => matrices.count_len(),
            None => self.transitions.count_len() + self.emissions.count_len(),
        }
    }

    fn count(
        &self,
        observations: &[E::Observation],
        scratch: &mut Scratch,
        job: &mut Job,
        counts: &mut [f64],
    ) -> Outcome {
        if let Some((matrices, _, symbols)) = self.as_arcs(observations) {
            return matrices.count(symbols, job, counts);
        }
        let (Self { transitions, emissions, .. }, Scratch { blocks, rows }) = (self, scratch);
        let (level, size) = (job.level(), emissions.dimension());
        let (chain, emitted) = counts.split_at_mut(transitions.count_len());
        let mut emit = |observations: &[E::Observation], table: &[f64], stride| {
            let (emitters, dimension) = (emissions.emitters(), size);
            emissions
                .count(Shares { level, observations, dimension, table, stride, emitters }, emitted);
        };
        Likelihoods::lend(emissions, observations, level, blocks, |likelihoods| {
            if ON_TRANSITIONS {
                let mut emit = |position: usize, shares: &[f64]| {
                    emit(&observations[position * size..][..size], shares, shares.len());
                };
                return transition_trellis::count(
                    transitions,
                    likelihoods,
                    job,
                    &mut rows[0],
                    chain,
                    &mut emit,
                );
            }
            let total = state_trellis::count(transitions, likelihoods, job, rows, chain)?;
            emit(observations, job.posteriors(), transitions.matrix.width());
            Ok(total)
        })
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        let factored = self.as_arcs(&[]).map(|(matrices, emissions, _)| {
            factor_counts(matrices, counts, &self.transitions, emissions)
        });
        let counts = factored.as_deref().unwrap_or(counts);
        let (chain, emitted) = counts.split_at(self.transitions.count_len());
        let emissions = match options.frozen.emissions {
            true => self.emissions.clone(),
            false => self.emissions.reestimate(emitted, options),
        };
        Self::join(self.transitions.reestimate(chain, options), emissions)
    }

    fn randomized(
        &self,
        data: &[Sequence<E::Observation>],
        frozen: Frozen,
        rng: &mut Generator,
    ) -> Self {
        let emissions = match frozen.emissions {
            true => self.emissions.clone(),
            false => self.emissions.randomized(data, rng),
        };
        Self::join(self.transitions.randomized(frozen, rng), emissions)
    }

    fn has_twins(&self) -> bool {
        self.emissions.has_twins()
    }

    fn free_parameters(&self, frozen: Frozen) -> usize {
        let emitted = if frozen.emissions { 0 } else { self.emissions.free_parameters() };
        self.transitions.free_parameters(frozen) + emitted
    }
}
