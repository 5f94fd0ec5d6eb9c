//! Visible chains, against worked cases, closed forms and plain linear algebra.
#![cfg(feature = "chain")]

mod large;
mod rank;
mod reading;
mod small;

use markov_core::chain::{Chain, Links};
use markov_core::{Normalization, StateId};

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64], tolerance: f64) {
    let found: Vec<_> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= tolerance * expected.abs() + 1e-300;
        assert!(found == expected || is_close, "entry {at} is {found:e}, not {expected:e}");
    }
}

/// Links among the nodes named `0..len`, which have those numbers.
fn links(len: usize, weighted: impl IntoIterator<Item = (usize, usize, f64)>) -> Links {
    let (mut links, names) = (Links::default(), Vec::from_iter((0..len).map(|n| n.to_string())));
    names.iter().for_each(|name| _ = links.add_node(name));
    weighted
        .into_iter()
        .for_each(|(i, j, weight)| links.add(&names[i], &names[j], weight).unwrap());
    links
}

fn walk(len: usize, weighted: impl IntoIterator<Item = (usize, usize, f64)>) -> Chain {
    Chain::from_links(links(len, weighted), Normalization::Weights).unwrap()
}

/// The stationary distribution of a chain with one closed class.
fn stationary(chain: &Chain) -> impl Iterator<Item = f64> + use<> {
    let [only] = <[_; 1]>::try_from(chain.stationary().unwrap()).unwrap();
    only.probs.into_iter().map(|(_, prob): (StateId, _)| prob)
}

fn normalized(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    markov_core::Distribution::from_weights(weights.into_iter().collect()).unwrap().to_vec()
}
