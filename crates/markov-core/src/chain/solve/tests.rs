//! Iteration against elimination. Through the public API it takes a huge chain to reach it.

use rand::RngExt;

use super::*;
use crate::chain::classes::Partition;
use crate::chain::rows::Rows;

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

fn assert_same(class: &System, question: Question) {
    let iterated = iterate::answer(class, &class.incoming(), question).unwrap().concat();
    let eliminated = class.solve(question).unwrap().concat();
    let gaps = iterated.iter().zip(eliminated).map(|(a, b)| (a - b).abs() / (b + 1e-300));
    let worst = gaps.max_by(f64::total_cmp).unwrap();
    assert!(worst < 1e-9, "off by {worst:e}");
}

const SHAPES: [(u32, u32, f64); 4] =
    [(1, 300, 0.0), (3, 100, 1e-3), (3, 100, 1e-17), (150, 2, 1.0)];

#[test]
fn iteration_weighs_clusters_that_barely_meet() {
    for (count, size, bridge) in SHAPES {
        with_class(&clusters(count, size, bridge, 0.0), |class| {
            assert_same(&class, Question::Stationary);
        });
    }
}

#[test]
fn iteration_holds_however_rarely_the_class_is_left() {
    let uneven: Vec<_> = (0..300).map(|state| f64::from(state % 3)).collect();
    for ((count, size, bridge), leak) in SHAPES.into_iter().flat_map(|x| [(x, 0.5), (x, 1e-20)]) {
        with_class(&clusters(count, size, bridge, leak), |class| {
            assert_same(&class, Question::Visits(&uneven));
            assert_same(&class, Question::Totals(&[uneven.clone(), vec![0.0; 300]]));
        });
    }
}

#[test]
fn iteration_that_stalls_is_an_error() {
    let mut progress = progress::Progress::default();
    let outcome = std::iter::repeat(1e-9).find_map(|error| {
        assert!(!progress.converged(error));
        progress.check(1 << 24).err()
    });
    assert!(matches!(outcome, Some(ChainError::NotConverged { iterations: 100..1000, .. })));
}
