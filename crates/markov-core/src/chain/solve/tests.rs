//! Iteration against elimination. Through the public API it takes a huge chain to reach it.

use rand::RngExt;

use super::*;
use crate::chain::classes::Partition;

/// Random graphs of `size` states each, joined in a ring by links of weight `bridge`. The last
/// state is an exit, which state 0 leads to with weight `leak`.
fn clusters(count: u32, size: u32, bridge: f64, leak: f64) -> Rows {
    let (mut rng, mut links) = (crate::generator(5), vec![(0, count * size, leak)]);
    for first in (0..count).map(|cluster| cluster * size) {
        links.push((first, (first + size) % (count * size), bridge * rng.random_range(1.0..2.0)));
        for state in 0..size {
            let targets =
                [(state + 1) % size, rng.random_range(0..size), rng.random_range(0..size)];
            links.extend(targets.map(|to| (first + state, first + to, rng.random_range(0.1..0.3))));
        }
    }
    Rows::summed((count * size + 1) as usize, links.into_iter())
}

fn with_class(rows: &Rows, check: impl Fn(System)) {
    let partition = Partition::new(rows.len(), |state| rows.columns.get(state));
    check(partition.system(rows, partition.class_of[0] as usize));
}

fn assert_same(iterated: &[f64], eliminated: &[f64]) {
    let gaps = iterated.iter().zip(eliminated).map(|(a, b)| (a / b - 1.0).abs());
    assert!(gaps.fold(0.0, f64::max) < 1e-9);
}

#[test]
fn iteration_weighs_clusters_that_barely_meet() {
    for (count, size, bridge) in [(1, 300, 0.0), (3, 100, 1e-3), (3, 100, 1e-17), (150, 2, 1.0)] {
        with_class(&clusters(count, size, bridge, 0.0), |class| {
            assert_same(&balance::solve(&class.all_moves()).unwrap(), &class.stationary().unwrap());
        });
    }
}

#[test]
fn iteration_bounds_totals_however_rarely_the_class_is_left() {
    for leak in [0.5, 1e-20] {
        with_class(&clusters(1, 200, 0.0, leak), |class| {
            let gains = vec![(0..200).map(|state| f64::from(state % 3)).collect()];
            assert_same(
                &totals::solve(&class, &gains).unwrap()[0],
                &class.totals(gains).unwrap()[0],
            );
        });
    }
}

#[test]
fn iteration_that_stalls_is_an_error() {
    with_class(&clusters(2, 4, 1e-17, 1e-17), |class| {
        let result = totals::solve(&class, &[vec![1.0; 8]]);
        assert!(matches!(result, Err(ChainError::NotConverged { .. })), "{result:?}");
    });
}
