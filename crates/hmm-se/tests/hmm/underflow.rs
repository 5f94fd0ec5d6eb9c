//! Shares too small for a float.

use hmm_se::prelude::*;
use hmm_se::{CategoricalHmm, DMatrix, FitOptions, Gaussian, GaussianHmm, Transitions};

use crate::support::{close, encode, names};

#[test]
fn a_vanished_state_can_be_the_only_one_left() {
    let model = CategoricalHmm::parse(
        r#"kind = "state-emissions"
        start = { A = 0.5, B = 0.5 }
        transitions = { A = { A = 1 }, B = { B = 1 } }
        emissions = { A = { x = 1 }, B = { x = 0.5, y = 0.5 } }"#,
    )
    .unwrap();
    let symbols = encode(&model, &("x ".repeat(5000) + "y"));
    let (expected, mut filter) = (5002.0 * 0.5_f64.ln(), model.filter());
    close(model.score(&symbols).unwrap().ln(), expected);
    filter.push(&symbols).unwrap();
    close(filter.log_prob().ln(), expected);
    assert!(
        model.posteriors(&symbols).unwrap().rows().all(|row| row[0] == 0.0 && row[1] > 1.0 - 1e-9)
    );
    let (fitted, _) = model.baum_welch_step([&symbols], &FitOptions::default()).unwrap();
    close(fitted.emissions().to_matrix()[(1, 1)], 1.0 / 5001.0);
}

fn far_apart(transitions: &[f64]) -> GaussianHmm {
    let chain = Transitions::from_matrix(
        names(2),
        &[0.5, 0.5],
        &DMatrix::from_row_slice(2, 2, transitions),
    );
    let means = DMatrix::from_row_slice(2, 1, &[0.0, 100.0]);
    GaussianHmm::new(
        chain.unwrap(),
        Gaussian::diagonal(&means, &DMatrix::repeat(2, 1, 1.0)).unwrap(),
    )
    .unwrap()
}

#[test]
fn gaussians_may_lie_far_apart() {
    let (points, peak) =
        ([0.0, 100.0, f64::NAN, 100.0, 100.0, 0.0], -0.5 * std::f64::consts::TAU.ln());
    close(far_apart(&[0.5; 4]).score(&points).unwrap().ln(), 5.0 * (peak + 0.5_f64.ln()));
    // Neither state can be left, and the second loses at both ends but wins in all.
    let apart = far_apart(&[1.0, 0.0, 0.0, 1.0]);
    close(apart.score(&points).unwrap().ln(), 0.5_f64.ln() + 5.0 * peak - 10_000.0);
    apart.posteriors(&points).unwrap().rows().for_each(|row| close(row[1], 1.0));
    assert!(apart.score(&[f64::INFINITY]).is_err());
    assert!(!apart.score(&[1e200]).unwrap().ln().is_nan());
}
