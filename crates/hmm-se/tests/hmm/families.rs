//! Emissions of a user's own.

use std::sync::atomic::{AtomicUsize, Ordering};

use hmm_se::prelude::*;
use hmm_se::{
    Categorical, DMatrix, Emissions, Estimable, FitOptions, Observation, Shares, StateHmm,
    SymbolId, TransitionHmm, Transitions, generator,
};

use crate::support::{close, names, transition_model};

/// Pairs of readings, which count the calls for their likelihood and skip a reading that is missing.
struct Readings(AtomicUsize);

impl Emissions for Readings {
    type Observation = f64;

    fn emitters(&self) -> usize {
        2
    }

    fn dimension(&self) -> usize {
        2
    }

    fn log_likelihoods(&self, pair: &[f64], out: &mut [f64]) {
        self.0.fetch_add(1, Ordering::Relaxed);
        out.fill(-pair.iter().filter(|reading| !reading.is_nan()).sum::<f64>());
    }
}

fn left_to_right() -> StateHmm<Readings> {
    let matrix = DMatrix::from_row_slice(2, 2, &[0.99, 0.01, 0.0, 1.0]);
    let chain = Transitions::from_matrix(names(2), &[1.0, 0.0], &matrix).unwrap();
    StateHmm::new(chain, Readings(AtomicUsize::new(0))).unwrap()
}

#[test]
fn a_filter_asks_for_each_likelihood_at_most_twice() {
    let model = left_to_right();
    let mut filter = model.filter();
    filter.push(&[0.5; 1000]).unwrap();
    close(filter.log_prob().ln(), -500.0);
    assert!(model.emissions().0.load(Ordering::Relaxed) <= 1000);
}

#[test]
fn a_partly_missing_vector_is_left_to_its_family() {
    let pairs = [[f64::NAN, 1.0], [f64::NAN; 2], [2.0, f64::NAN]];
    close(left_to_right().score(pairs.as_flattened()).unwrap().ln(), -3.0);
}

/// Symbols that the model cannot tell from any other observations.
#[derive(Clone)]
struct Opaque(Categorical);

impl Emissions for Opaque {
    type Observation = SymbolId;

    fn emitters(&self) -> usize {
        self.0.emitters()
    }

    fn log_likelihoods(&self, symbol: &[SymbolId], out: &mut [f64]) {
        self.0.log_likelihoods(symbol, out);
    }
}

impl Estimable for Opaque {
    fn count_len(&self) -> usize {
        self.0.count_len()
    }

    fn count(&self, shares: Shares<SymbolId>, counts: &mut [f64]) {
        self.0.count(shares, counts);
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        Self(self.0.reestimate(counts, options))
    }

    fn free_parameters(&self) -> usize {
        self.0.free_parameters()
    }
}

#[test]
fn any_family_on_transitions_agrees_with_the_matrices_for_symbols() {
    for (states, share) in [(2, 1.0), (9, 1.0), (12, 0.3), (40, 0.03)] {
        let model = transition_model(states, share, 1);
        let emissions = Opaque(model.emissions().clone());
        let opaque = TransitionHmm::new(model.transitions().clone(), emissions).unwrap();
        let mut data = model.sample(30, &mut generator(0)).observations;
        data[7] = SymbolId::MISSING;
        let ranked = [model.k_best(&data, 3).unwrap(), opaque.k_best(&data, 3).unwrap()];
        ranked[0].iter().zip(&ranked[1]).for_each(|(a, b)| close(a.log_prob.ln(), b.log_prob.ln()));

        let (model, score) = model.baum_welch_step([&data], &FitOptions::default()).unwrap();
        let (opaque, same) = opaque.baum_welch_step([&data], &FitOptions::default()).unwrap();
        close(score.ln(), same.ln());
        for (a, b) in [
            (model.transitions().to_matrix(), opaque.transitions().to_matrix()),
            (model.emissions().to_matrix(), opaque.emissions().0.to_matrix()),
        ] {
            a.iter().zip(&b).for_each(|(&a, &b)| close(a, b));
        }
    }
}

#[test]
fn an_arc_whose_probability_underflows_stays_possible() {
    let model = TransitionHmm::builder()
        .start("A", 1.0)
        .transition("A", "A", 1.0)
        .transition("A", "B", 1e-200)
        .emission("A", "A", "x", 1.0)
        .emission("A", "B", "x", 1.0)
        .emission("A", "B", "y", 1e-200);
    let (model, data) = (model.build().unwrap(), [SymbolId(0), SymbolId(1)]);
    close(model.score(&data).unwrap().log10(), -400.0);
    close(model.viterbi(&data).unwrap().log_prob.log10(), -400.0);
    let (fitted, _) = model.baum_welch_step([&data], &FitOptions::default()).unwrap();
    close(fitted.score(&data).unwrap().prob(), 0.25);
}
