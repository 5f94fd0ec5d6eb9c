use markov_core::chain::{ChainError, Graph, RankOptions};
use markov_core::{Distribution, generator};
use rand::RngExt;

use crate::{assert_close, links, normalized, stationary, walk};

fn teleporting(weights: Vec<f64>) -> RankOptions {
    RankOptions { teleport: Distribution::from_weights(weights).ok(), ..RankOptions::default() }
}

#[test]
fn a_dangling_page_has_the_same_shares_at_any_size() {
    for pairs in [1, 20_000] {
        let graph = Graph::new(links(2 * pairs, (0..pairs).map(|at| (2 * at, 2 * at + 1, 1.0))));
        let (graph, share) = (graph.unwrap(), |rank: f64| rank * pairs as f64);
        let ranks = graph.pagerank(&RankOptions::default()).unwrap().ranks;
        assert_close(ranks.into_iter().map(share), &[20.0 / 57.0, 37.0 / 57.0].repeat(pairs), 1e-9);
        let ranks = graph.pagerank(&teleporting([0.0, 1.0].repeat(pairs))).unwrap().ranks;
        assert_close(ranks.into_iter().map(share), &[0.0, 1.0].repeat(pairs), 1e-9);
    }
}

#[test]
fn the_bound_holds_against_the_surfers_own_chain() {
    for seed in 0..40 {
        let (mut rng, len) = (generator(seed), 2 + seed as usize);
        let mut link = |_| {
            let weight = if seed % 2 == 0 { 1.0 } else { rng.random_range(0.1..9.0) };
            (rng.random_range(0..len), rng.random_range(0..len), weight)
        };
        let edges: Vec<_> = (0..len * 3 / 2).map(&mut link).collect();
        let teleport = normalized((0..len).map(|_| rng.random_range(0.1..1.0)));
        let (damping, plain) =
            ([0.0, 0.5, 0.85, 0.99][seed as usize / 2 % 4], walk(len, edges.clone()));
        let mut moves = Vec::new();
        for (from, state) in plain.states().ids().enumerate() {
            let jump = if plain.transitions(state).len() == 0 { 1.0 } else { 1.0 - damping };
            moves.extend(plain.transitions(state).map(|(to, p)| (from, to.index(), damping * p)));
            moves.extend(teleport.iter().enumerate().map(|(to, p)| (from, to, jump * p)));
        }
        let exact: Vec<_> = stationary(&walk(len, moves)).collect();
        let graph = Graph::new(links(len, edges)).unwrap();
        for tolerance in [1e-2, 1e-10] {
            let options = RankOptions {
                damping,
                tolerance: Some(tolerance),
                ..teleporting(teleport.clone())
            };
            let ranking = graph.pagerank(&options).unwrap();
            let error: f64 = ranking.ranks.iter().zip(&exact).map(|(a, b)| (a - b).abs()).sum();
            assert!(
                error <= ranking.error_bound && ranking.error_bound <= tolerance,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn running_out_of_iterations_is_an_error() {
    let graph = Graph::new(links(3, [(0, 1, 1.0), (1, 0, 1.0), (2, 0, 1.0)])).unwrap();
    let hurried = RankOptions { max_iterations: 2, ..RankOptions::default() };
    assert!(matches!(
        graph.pagerank(&hurried),
        Err(ChainError::NotConverged { iterations: 2, .. })
    ));
}

#[test]
fn threads_do_not_change_the_ranks() {
    let len = 140_000;
    let graph = Graph::new(links(len, (0..len).map(|at| (at, at * 7 % len / 2, 1.0)))).unwrap();
    let options = RankOptions { tolerance: Some(0.5), ..RankOptions::default() };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| graph.pagerank(&options).unwrap())
    });
    assert!(one == three);
}

#[test]
fn a_hub_keeps_its_digits() {
    let (len, damping) = (20_000, RankOptions::default().damping);
    let spokes = (1..len).flat_map(|at| [(at, 0, 1.0), (0, at, 1.0)]);
    let graph = Graph::new(links(len, spokes)).unwrap();
    let options = RankOptions { tolerance: Some(2e-13), ..RankOptions::default() };
    let hub = (damping + (1.0 - damping) / len as f64) / (1.0 + damping);
    assert_close([graph.pagerank(&options).unwrap().ranks[0]], &[hub], 2e-13);
}
