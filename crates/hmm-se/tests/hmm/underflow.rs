//! Shares too small for a float.

use hmm_se::prelude::*;
use hmm_se::{
    CategoricalHmm, DMatrix, FitOptions, Gaussian, GaussianHmm, LogProb, Precomputed, Sequence,
    StateHmm, Transitions, generator,
};
use rand::RngExt;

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

/// Forward in logarithms, with no shortcut: each position's score for each state.
fn forward_in_logs(chain: &Transitions, frames: &[f64]) -> Vec<Vec<LogProb>> {
    let (mut columns, states) = (Vec::<Vec<LogProb>>::new(), chain.states().len());
    for frame in frames.chunks(states) {
        let mut next: Vec<_> = chain.start().iter().map(|&prob| LogProb::from_prob(prob)).collect();
        if let Some(previous) = columns.last() {
            next.fill(LogProb::IMPOSSIBLE);
            for (from, to, prob) in chain.arcs() {
                next[to.index()] =
                    next[to.index()].plus(previous[from.index()] * LogProb::from_prob(prob));
            }
        }
        columns.push(
            next.iter().zip(frame).map(|(&past, &score)| past * LogProb::from_ln(score)).collect(),
        );
    }
    columns
}

#[test]
fn extreme_weights_lose_no_path() {
    for seed in 0..120 {
        let rng = &mut generator(seed);
        let (states, zeros) =
            ([2, 3, 4, 8, 17][seed as usize % 5], [0.0, 0.3, 0.7][seed as usize % 3]);
        let [depth, spread] = [(); 2].map(|_| [1.0, 160.0, 400.0, 740.0][rng.random_range(0..4)]);
        let mut matrix = DMatrix::from_fn(states + 1, states, |from, to| {
            let weight = f64::exp(-depth * rng.random::<f64>());
            if from % states == to {
                1.0
            } else if rng.random_bool(zeros) {
                0.0
            } else {
                weight
            }
        });
        matrix.row_iter_mut().for_each(|mut row| row /= row.sum());
        let start: Vec<_> = matrix.row(states).iter().copied().collect();
        let chain =
            Transitions::from_matrix(names(states), &start, &matrix.remove_row(states)).unwrap();
        let frames: Vec<_> =
            (0..12 * states).map(|_| -2.0 * spread * rng.random::<f64>()).collect();

        let expected = forward_in_logs(&chain, &frames).pop().unwrap();
        let total = expected.iter().copied().fold(LogProb::IMPOSSIBLE, LogProb::plus);
        let model = StateHmm::new(chain, Precomputed(states)).unwrap();
        let (mut filter, posteriors) = (model.filter(), model.posteriors(&frames).unwrap());
        filter.push(&frames).unwrap();
        for found in [model.score(&frames).unwrap(), filter.log_prob(), posteriors.log_prob] {
            close(found.ln(), total.ln());
        }
        filter.belief().iter().zip(expected).for_each(|(&a, b)| close(a, (b / total).prob()));
        // A state's posterior is the share of the paths that remain when it is pinned.
        let (at, mut pins) = (rng.random_range(0..12), [None; 12]);
        for (state, &posterior) in model.states().ids().zip(posteriors.at(at)) {
            pins[at] = Some(state);
            close(
                posterior,
                (model.score(Sequence::pinned(&frames, &pins)).unwrap() / total).prob(),
            );
        }
    }
}
