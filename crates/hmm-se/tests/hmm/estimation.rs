//! Baum-Welch.

use hmm_se::prelude::*;
use hmm_se::{
    Categorical, CategoricalHmm, DMatrix, FitOptions, Frozen, Gaussian, GaussianHmm, HmmError,
    Sequence, StateId, SymbolId, TransitionHmm, Transitions, generator,
};

use crate::support::{TWO_STATES, chain, close, encode, names, state_model, transition_model};

fn check_climb<M: Trainable + Generative>(truth: &M, seed: u64) {
    let rng = &mut generator(seed);
    let data: Vec<_> = (0..6).map(|length| truth.sample(4 * length, rng).observations).collect();
    let sequences: Vec<_> = data.iter().map(Sequence::from).collect();
    let start = truth.randomized(&sequences, Frozen::default(), rng);
    let options = FitOptions { max_iterations: 12, restarts: Some(0), ..Default::default() };
    let fit = start.fit(&data, &options).unwrap();
    let steps: Vec<_> =
        fit.history.iter().chain([&fit.log_likelihood]).map(|step| step.ln()).collect();
    assert!(steps.is_sorted_by(|before, after| *before <= after + 1e-9), "{steps:?}");
    close(data.iter().map(|one| fit.model.score(one).unwrap().ln()).sum(), fit.log_likelihood.ln());
}

fn gaussians(emitters: usize, full: bool) -> Gaussian {
    let means = DMatrix::from_fn(emitters, 2, |emitter, axis| (emitter * (axis + 2)) as f64);
    match full {
        true => Gaussian::full(
            &means,
            &vec![DMatrix::from_row_slice(2, 2, &[1.0, 0.6, 0.6, 2.0]); emitters],
        ),
        false => Gaussian::diagonal(&means, &DMatrix::repeat(emitters, 2, 1.5)),
    }
    .unwrap()
}

#[test]
fn no_step_lowers_the_likelihood() {
    for seed in 0..8 {
        let (states, share) = [(2, 1.0), (5, 0.5), (17, 1.0), (30, 0.02)][seed as usize % 4];
        check_climb(&state_model(states, share, seed), seed);
        check_climb(&transition_model(3, 0.6, seed), seed);
        let chain = chain(2 + seed as usize % 4, share, &mut generator(seed));
        let (states, arcs) = (chain.states().len(), chain.arcs().len());
        check_climb(&GaussianHmm::new(chain.clone(), gaussians(states, seed > 3)).unwrap(), seed);
        check_climb(&TransitionHmm::new(chain, gaussians(arcs, seed > 3)).unwrap(), seed);
    }
}

#[test]
fn labels_are_counted() {
    let model = CategoricalHmm::parse(TWO_STATES).unwrap();
    let (symbols, pins) =
        (encode(&model, "x x y y x"), [0, 0, 0, 1, 0].map(|id| Some(StateId(id))));
    let data = [Sequence::pinned(&symbols, &pins)];
    let fit = model.fit(data, &FitOptions::default()).unwrap();
    assert!(fit.converged);
    close(fit.model.transitions().to_matrix()[(0, 1)], 1.0 / 3.0);
    close(fit.model.emissions().to_matrix()[(0, 0)], 0.75);
    close(fit.aic(), 10.0 - 2.0 * fit.log_likelihood.ln());
    close(fit.bic(), 5.0 * 5_f64.ln() - 2.0 * fit.log_likelihood.ln());

    let frozen = Frozen { start: true, transitions: true, emissions: false };
    let fit =
        model.fit(data, &FitOptions { frozen, pseudo_count: 1.0, ..Default::default() }).unwrap();
    assert_eq!((fit.model.transitions(), fit.parameters), (model.transitions(), 2));
    close(fit.model.emissions().to_matrix()[(1, 0)], 1.0 / 3.0);
}

#[test]
fn labels_are_counted_among_many_states() {
    let emissions = Categorical::uniform(names(2), 20).unwrap();
    let model = CategoricalHmm::new(Transitions::uniform(names(20)).unwrap(), emissions).unwrap();
    let (symbols, pins) = ([SymbolId(0); 5], [19, 7, 19, 19, 7].map(|id| Some(StateId(id))));
    let fit = model.fit([Sequence::pinned(&symbols, &pins)], &FitOptions::default()).unwrap();
    close(fit.model.transitions().to_matrix()[(19, 7)], 2.0 / 3.0);
}

#[test]
fn an_unvisited_state_keeps_its_rows() {
    let text = TWO_STATES.replace("A = 0.5, B = 0.5", "A = 1").replace("A = 0.9, B = 0.1", "A = 1");
    let model = CategoricalHmm::parse(&text).unwrap();
    let fitted = model.fit([&encode(&model, "x x y")], &FitOptions::default()).unwrap().model;
    close(fitted.emissions().to_matrix()[(0, 0)], 2.0 / 3.0);
    assert!(fitted.emissions().row(1).eq(model.emissions().row(1)));
    assert_eq!(model.fit([&[]], &FitOptions::default()).unwrap_err(), HmmError::NoData);
}

#[test]
fn a_symmetric_start_is_broken_by_default() {
    let emissions = Categorical::uniform(names(2), 2).unwrap();
    let model = CategoricalHmm::new(Transitions::uniform(names(2)).unwrap(), emissions).unwrap();
    for seed in 0..20 {
        let options = FitOptions { seed, ..Default::default() };
        let fit = model.fit([&[0, 1, 0, 1, 0, 1].map(SymbolId)], &options).unwrap();
        assert!(fit.log_likelihood.ln() > -1e-4, "seed {seed}");
    }
}

#[test]
fn gaussians_are_recovered_from_a_blank_start() {
    let means = DMatrix::from_row_slice(2, 2, &[1e7, 0.0, 1e7 + 500.0, 9.0]);
    let covariances = vec![DMatrix::from_row_slice(2, 2, &[1.0, 0.6, 0.6, 2.0]); 2];
    let model = |means| {
        GaussianHmm::new(
            Transitions::uniform(names(2)).unwrap(),
            Gaussian::full(&means, &covariances).unwrap(),
        )
        .unwrap()
    };
    let data = model(means).sample(1500, &mut generator(0)).observations;
    let fit = model(DMatrix::zeros(2, 2)).fit([&data], &FitOptions::default()).unwrap();
    for state in 0..2 {
        assert!((fit.model.emissions().covariance(state) - &covariances[0]).amax() < 0.3);
    }
}

#[test]
fn a_constant_coordinate_does_not_stop_the_others_from_being_learned() {
    // The second coordinate is constant, and the fourth is twice the first.
    let points = [
        [-3.0, 7.0, 1.0, -6.0],
        [3.0, 7.0, 1.0, 6.0],
        [-3.0, 7.0, 5.0, -6.0],
        [3.0, 7.0, 5.0, 6.0],
    ];
    let means = DMatrix::zeros(1, 4);
    for (emissions, expected) in [
        (Gaussian::diagonal(&means, &DMatrix::repeat(1, 4, 1.0)), [9.0, 1.0, 4.0, 36.0]),
        (Gaussian::full(&means, &[DMatrix::identity(4, 4)]), [9.0, 1.0, 4.0, 37.0]),
    ] {
        let model = GaussianHmm::new(Transitions::uniform(names(1)).unwrap(), emissions.unwrap());
        let fit = model.unwrap().fit([points.as_flattened()], &FitOptions::default()).unwrap();
        assert!(fit.converged);
        fit.model.emissions().variances(0).iter().zip(expected).for_each(|(&a, b)| close(a, b));
    }
}

#[test]
fn a_large_alphabet_is_counted_without_a_table() {
    let (states, each) = (64_u32, 300_u32);
    let row = |state: u32| {
        (0..each).map(|own| (SymbolId(state * each + own), 1.0 / each as f64)).collect()
    };
    let emissions =
        Categorical::from_rows(names((states * each) as usize), (0..states).map(row).collect());
    let model =
        CategoricalHmm::new(Transitions::uniform(names(64)).unwrap(), emissions.unwrap()).unwrap();
    let (fitted, before) =
        model.baum_welch_step([&[301, 5, 301, 302].map(SymbolId)], &FitOptions::default()).unwrap();
    close(before.ln(), -4.0 * f64::from(states * each).ln());
    close(fitted.emissions().row(1).next().unwrap().1, 2.0 / 3.0);
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let (model, rng) = (state_model(3, 1.0, 5), &mut generator(5));
    let data: Vec<_> = (0..14).map(|_| model.sample(2000, rng).observations).collect();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| model.baum_welch_step(&data, &FitOptions::default()).unwrap())
    };
    assert_eq!(on(1), on(3));
}
