//! Seeded graphs and chains to time.

use std::fmt::Write;

use anyhow::Result;
use markov_core::chain::{Chain, Links, ReadOptions};
use markov_core::io::Input;
use markov_core::{Normalization, generator};
use rand::RngExt;
use rand::seq::SliceRandom;

/// Ten distinct links for each node, with in- and out-degrees under a power law of exponent 2.5,
/// sorted by source. Every node has a link, since the peers make a node of every number.
pub(super) fn scale_free(nodes: usize) -> Vec<[usize; 2]> {
    let mut rng = generator(0);
    let orders = [(); 2].map(|()| {
        let mut order: Vec<_> = (0..nodes).collect();
        order.shuffle(&mut rng);
        order
    });
    let mut links: Vec<_> = orders[0].iter().copied().zip(0..).map(<[_; 2]>::from).collect();
    while links.len() < nodes * 10 {
        let mut draw =
            |order: &Vec<usize>| order[(rng.random::<f64>().powi(3) * nodes as f64) as usize];
        links.extend((links.len()..nodes * 10).map(|_| orders.each_ref().map(&mut draw)));
        links.sort();
        links.dedup();
    }
    links
}

/// An edge list in which each name is a number after `prefix`.
pub(super) fn edge_list(links: &[[usize; 2]], prefix: &str) -> String {
    links.iter().fold(String::new(), |mut text, [from, to]| {
        let _ = writeln!(text, "{prefix}{from}\t{prefix}{to}");
        text
    })
}

/// A random matrix with no zeros and no labels, as CSV.
pub(super) fn dense_matrix(states: usize) -> String {
    let mut rng = generator(0);
    let rows = (0..states).map(|_| {
        let weights: Vec<f64> = (0..states).map(|_| -rng.random::<f64>().ln()).collect();
        let sum: f64 = weights.iter().sum();
        weights.iter().map(|weight| (weight / sum).to_string()).collect::<Vec<_>>().join(",") + "\n"
    });
    rows.collect()
}

/// The graphs of sparse chains, with about the given number of states.
pub(super) type Shape = fn(usize) -> Vec<[usize; 2]>;

pub(super) fn ring(states: usize) -> Vec<[usize; 2]> {
    (0..states).map(|at| [at, (at + 1) % states]).collect()
}

/// Up or down, with both ends absorbing.
pub(super) fn ruin(states: usize) -> Vec<[usize; 2]> {
    (1..states - 1).flat_map(|at| [[at, at - 1], [at, at + 1]]).collect()
}

/// Up or down, and back from both ends.
pub(super) fn line(states: usize) -> Vec<[usize; 2]> {
    lattice(states, 1)
}

pub(super) fn grid(states: usize) -> Vec<[usize; 2]> {
    lattice(states, 2)
}

pub(super) fn cube(states: usize) -> Vec<[usize; 2]> {
    lattice(states, 3)
}

/// A ring with four more links from each state, to anywhere.
pub(super) fn random(states: usize) -> Vec<[usize; 2]> {
    let mut rng = generator(0);
    let chords = (0..4 * states).map(|link| [link / 4, rng.random_range(0..states)]);
    ring(states).into_iter().chain(chords).collect()
}

fn lattice(states: usize, dimensions: u32) -> Vec<[usize; 2]> {
    let side = (states as f64).powf(f64::from(dimensions).recip()).round() as usize;
    let steps = (0..side.pow(dimensions)).flat_map(|at| {
        let strides = (0..dimensions).map(move |axis| side.pow(axis));
        strides.filter(move |stride| at / stride % side + 1 < side).map(move |by| (at, at + by))
    });
    steps.flat_map(|(low, high)| [[low, high], [high, low]]).collect()
}

/// The random walk on a graph, with uneven weights.
pub(super) fn walk(links: &[[usize; 2]]) -> Result<Chain> {
    let (mut rng, mut text) = (generator(1), String::new());
    for [from, to] in links {
        writeln!(text, "{from} {to} {}", rng.random_range(1000..1010))?;
    }
    let links = Links::read(&mut Input::from_text("walk", &text), &ReadOptions::default())?;
    Ok(Chain::from_links(links, Normalization::Weights)?)
}
