//! Emissions of a user's own.

use std::sync::atomic::{AtomicUsize, Ordering};

use hmm_se::prelude::*;
use hmm_se::{DMatrix, Emissions, StateHmm, Transitions};

use crate::support::{close, names};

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
