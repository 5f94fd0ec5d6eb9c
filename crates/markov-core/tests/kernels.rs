//! The dense kernels against plain loops, under every instruction set that this processor has.

use fearless_simd::{Level, dispatch};
use markov_core::generator;
use markov_core::trellis::{
    Dense, Matrix, Real, Step, add_outer_products, best_sum, exp_in_place, levels,
};
use rand::RngExt;

/// Small whole numbers, so that every order of summing gives the same result.
fn numbers<F: Real>(count: usize, seed: u64) -> Vec<F> {
    let mut rng = generator(seed);
    (0..count).map(|_| F::from(rng.random_range(0..9_u8))).collect()
}

fn check_products<F: Real>(level: Level, states: usize) {
    let (stride, rows) = (Dense::<F>::stride(states), 9);
    let (cells, left) = (numbers::<F>(states * states, 1), numbers::<F>(rows * stride, 2));
    let entry = |from: usize, to: usize| cells[from * states + to];
    let (weights, scores) =
        (Dense::new(states, F::ZERO, entry), Dense::new(states, F::IMPOSSIBLE, entry));
    let (mut sums, mut best) = (vec![F::ONE; stride], vec![F::ONE; stride]);
    let (mut many, mut outer) = (vec![F::ONE; rows * stride], vec![F::ONE; states * stride]);
    let first = &left[..stride];
    let source = dispatch!(level, simd => {
        weights.view().sum_product(simd, first, &mut sums);
        scores.view().max_sum(simd, first, &mut best);
        weights.view().sum_products(simd, &left, &mut many);
        best_sum(simd, first, scores.view().row(0))
    });
    dispatch!(level, simd => add_outer_products(simd, stride, &left, &many, &mut outer));
    assert_eq!(sums, many[..stride]);
    for to in 0..states {
        let highest = (0..states).map(|from| (first[from] + entry(from, to)).to_f64());
        assert_eq!(best[to].to_f64(), highest.fold(0.0, f64::max));
        for (left, many) in left.chunks(stride).zip(many.chunks(stride)) {
            assert_eq!(many[to], (0..states).map(|from| left[from] * entry(from, to)).sum());
        }
        for from in 0..states {
            let terms = (0..rows).map(|row| left[row * stride + from] * many[row * stride + to]);
            assert_eq!(outer[from * stride + to], F::ONE + terms.sum::<F>());
        }
    }
    let sum = |to: &usize| (first[*to] + entry(0, *to)).to_f64() as u32;
    assert_eq!(Some(source), (0..states).rev().max_by_key(sum));
}

#[test]
fn products_equal_plain_loops() {
    for level in levels() {
        for states in [1, 3, 4, 5, 9, 17, 32, 45, 64, 70] {
            check_products::<f64>(level, states);
            check_products::<f32>(level, states);
        }
    }
}

fn check_exp<F: Real>(level: Level, lowest: f64, tolerance: f64) {
    let mut scores: Vec<F> =
        (0..999).map(|step| F::from_f64(lowest * step as f64 / 999.0)).collect();
    scores.extend([F::IMPOSSIBLE, F::from_f64(-1e6)]);
    let mut weights = scores.clone();
    dispatch!(level, simd => exp_in_place(simd, &mut weights));
    for (score, weight) in scores.iter().zip(weights) {
        let exact = score.to_f64().exp();
        assert!((weight.to_f64() - exact).abs() <= tolerance * exact, "exp({score}) = {weight}");
    }
}

#[test]
fn exponentials_are_right_to_rounding() {
    for level in levels() {
        check_exp::<f64>(level, -707.0, 1e-15);
        check_exp::<f32>(level, -86.0, 5e-7);
    }
}

#[test]
fn a_sparse_step_from_few_states_equals_a_plain_loop() {
    let (states, weights) = (200, numbers::<f64>(1000, 7));
    let arcs = (0..1000)
        .zip(weights)
        .map(|(at, weight)| (at / 5, (at / 5 * 7 + at % 5 * 31) % states, weight.abs()));
    let matrix = Matrix::new(states as usize, arcs);
    assert!(!matrix.is_dense());
    let mut column = vec![0.0; matrix.width()];
    (column[5], column[77], column[199]) = (0.5, 0.2, 0.3);
    let (mut forward, mut backward) = (vec![0.0; column.len()], vec![0.0; column.len()]);
    let (mut best, mut counts) = (vec![f64::NEG_INFINITY; column.len()], Vec::new());
    for arc in matrix.arcs() {
        let (from, to) = (arc.from as usize, arc.to as usize);
        forward[to] += column[from] * arc.weight;
        backward[from] += column[to] * arc.weight;
        best[to] = best[to].max(column[from].ln() + arc.score);
        counts.push(column[from]);
    }
    let (scores, mut found) =
        (Vec::from_iter(column.iter().map(|share| share.ln())), column.clone());
    for (kind, input, expected) in [
        (Step::Forward, &column, forward),
        (Step::Backward, &column, backward),
        (Step::Best, &scores, best),
    ] {
        matrix.step(Level::new(), kind, 0, input, &mut found);
        assert_eq!(found, expected);
    }
    let mut sums = vec![0.0; matrix.count_len()];
    matrix.count(Level::new(), &column, &vec![1.0; column.len()], &mut sums);
    assert_eq!(sums, counts);
}
