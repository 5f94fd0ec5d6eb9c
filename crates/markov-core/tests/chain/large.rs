//! Chains past one small dense block, whose answers have closed forms.

use markov_core::chain::Chain;
use markov_core::{Distribution, StateId, generator};
use rand::RngExt;

use crate::{assert_close, normalized, stationary, walk};

/// On an undirected graph, a walk spends time in proportion to each node's total weight.
fn check_undirected(len: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) {
    let both: Vec<_> = edges.into_iter().flat_map(|(i, j, x)| [(i, j, x), (j, i, x)]).collect();
    let mut weights = vec![0.0; len];
    both.iter().for_each(|&(from, _, weight)| weights[from] += weight);
    assert_close(stationary(&walk(len, both)), &normalized(weights), 1e-12);
}

fn grid(side: usize) -> impl Iterator<Item = (usize, usize)> {
    let across = (0..side * side).filter(move |at| (at + 1) % side != 0).map(|at| (at, at + 1));
    across.chain((side..side * side).map(move |at| (at - side, at)))
}

/// A walk on a line that goes up with `up(state)`, and stays put at a wall.
fn line(len: usize, up: impl Fn(usize) -> f64) -> Chain {
    let steps =
        |at: usize| [(at, (at + 1).min(len - 1), up(at)), (at, at.max(1) - 1, 1.0 - up(at))];
    walk(len, (0..len).flat_map(steps))
}

#[test]
fn graphs_of_many_shapes_with_wild_weights() {
    let mut rng = generator(0);
    let mut weigh = |(i, j)| (i, j, 10_f64.powf(rng.random_range(-30.0..0.0)));
    check_undirected(900, grid(30).map(&mut weigh));
    check_undirected(2000, (1..2000).map(|at| (at / 3, at)).map(&mut weigh));
    check_undirected(1000, (1..1000).flat_map(|at| [(0, at), (at - 1, at)]).map(&mut weigh));
    let around = |at| [1, 2, 3].map(|by| (at, (at + by) % 700));
    check_undirected(700, (0..700).flat_map(around).map(&mut weigh));
    check_undirected(300, (0..300).flat_map(|i| (0..i).map(move |j| (i, j))).map(&mut weigh));
}

#[test]
fn a_long_ring_is_periodic_and_overflows_no_stack() {
    let len = 50_000;
    let ring = walk(len, (0..len).map(|at| (at, (at + 1) % len, 1.0)));
    assert_eq!(ring.classes().of(StateId(0)).period(), Some(len));
    assert_close(stationary(&ring), &vec![1.0 / len as f64; len], 1e-12);
}

#[test]
fn shares_may_span_more_than_a_float_can() {
    let falling = normalized((0..5000).map(|at| (0.25_f64 / 0.75).powi(at)));
    assert_close(stationary(&line(5000, |_| 0.25)), &falling, 1e-12);
    // Two wells, with 1e-1192 of the mass at the pass between them.
    let wells: Vec<_> = stationary(&line(5000, |at| if at < 2500 { 0.25 } else { 0.75 })).collect();
    assert_close([wells[0], wells[4999]], &[1.0 / 3.0; 2], 1e-11);
}

#[test]
fn a_steep_grid_finds_its_corner() {
    let (side, up) = (24, 1e-25_f64);
    let moves = grid(side).flat_map(|(low, high)| [(low, high, up), (high, low, 1.0)]);
    let mut moves: Vec<_> = moves.collect();
    let mut stays = vec![4.0; side * side];
    moves.iter().for_each(|&(from, _, weight)| stays[from] -= weight);
    moves.extend(stays.into_iter().enumerate().map(|(at, weight)| (at, at, weight)));
    let expected = normalized((0..side * side).map(|at| up.powi((at / side + at % side) as i32)));
    assert_close(stationary(&walk(side * side, moves)), &expected, 1e-12);
}

#[test]
fn the_gambler_is_ruined_on_schedule() {
    let goal = 4000;
    let bets = (1..goal).flat_map(|at| [(at, at - 1, 1.0), (at, at + 1, 1.0)]);
    let game = walk(goal + 1, bets).starting_in("1000").unwrap();
    let (classes, purses) = (game.classes(), (0..=goal).map(|purse| purse as f64));
    assert_close(classes.absorption().unwrap(), &[0.75, 0.25], 1e-11);
    let wins: Vec<_> = purses.clone().map(|purse| purse / goal as f64).collect();
    assert_close(classes.absorption_by_state().unwrap().remove(1), &wins, 1e-11);
    let lengths: Vec<_> = purses.map(|purse| purse * (goal as f64 - purse)).collect();
    assert_close(classes.absorption_times().unwrap(), &lengths, 1e-11);
}

#[test]
fn hitting_times_on_a_grid_satisfy_their_equations() {
    let chain = walk(625, grid(25).flat_map(|(i, j)| [(i, j, 1.0), (j, i, 1.1)]));
    let times = chain.hitting_times(&[StateId(0)]).unwrap();
    let onward = |state| chain.transitions(state).map(|(to, p)| p * times[to.index()]).sum::<f64>();
    assert_close(chain.states().ids().skip(1).map(|at| 1.0 + onward(at)), &times[1..], 1e-13);
}

#[test]
fn very_many_closed_classes_give_results_of_linear_size() {
    let pairs = walk(20_000, (0..10_000).map(|pair| (2 * pair, 2 * pair + 1, 1.0)));
    let classes = pairs.classes();
    assert!(classes.stationary().unwrap().iter().all(|class| class.probs.len() == 1));
    assert_close(classes.absorption().unwrap(), &[1e-4; 10_000], 1e-12);
    assert!(classes.absorption_by_state().is_err());
}

#[test]
fn a_rugged_ring_weighs_wells_that_no_float_can_connect() {
    // Metropolis moves, under which each state's share is 10 to the power of its height.
    let (len, mut rng) = (1200, generator(2));
    let slope = |at: usize| 700.0 - (at % 400).abs_diff(130) as f64 * 6.0;
    let heights: Vec<f64> = (0..len).map(|at| slope(at).max(-80.0) + rng.random::<f64>()).collect();
    let moves = (0..len).flat_map(|at| {
        let step = |to: usize| (at, to, 10_f64.powf(heights[to] - heights[at]).min(1.0) / 4.0);
        let [down, up] = [step((at + len - 1) % len), step((at + 1) % len)];
        [down, up, (at, at, 1.0 - down.2 - up.2)]
    });
    let expected = normalized(heights.iter().map(|height| 10_f64.powf(height - 700.0)));
    assert_close(stationary(&walk(len, moves)), &expected, 1e-9);
}

#[test]
fn a_deep_well_is_left_to_both_sides_alike() {
    let odds = |at: usize| 1e4_f64.powi((100 - at as i32).signum());
    let moves = (1..200).flat_map(|at| [(at, at + 1, odds(at)), (at, at - 1, 1.0)]);
    let well = walk(201, moves).starting_in("100").unwrap();
    let classes = well.classes();
    assert_close(classes.absorption().unwrap(), &[0.5, 0.5], 1e-12);
    assert_close([classes.absorption_by_state().unwrap()[0][100]], &[0.5], 1e-12);
    assert_eq!(classes.absorption_times().unwrap()[100], f64::INFINITY);
}

#[test]
fn many_steps_at_once_are_the_same_as_a_few_at_a_time() {
    let len = 17_000;
    let moves = (100..len).flat_map(|at| [(at, at * 7 % len, 1.0), (at, at / 50, 0.1)]);
    let chain = walk(len, moves);
    let halfway = Distribution::new(chain.distribution_after(8).unwrap()).unwrap();
    let expected = chain.clone().with_start(halfway).unwrap().distribution_after(8).unwrap();
    assert_close(chain.distribution_after(16).unwrap(), &expected, 1e-13);
}
