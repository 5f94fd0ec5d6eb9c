//! PageRank: the share of time that a random surfer spends on each node.

mod graph;
mod iterate;

pub use graph::Graph;

use crate::{Distribution, StateId};

/// The random surfer's habits, and how exactly to follow them.
#[derive(Clone, Debug, PartialEq)]
pub struct RankOptions {
    /// The probability of following a link rather than teleporting: from 0 to below 1.
    pub damping: f64,
    /// Where the surfer teleports to, also from a node with no links; `None` for anywhere alike.
    pub teleport: Option<Distribution>,
    /// The most that the errors of all the ranks may add up to; `None` for 1e-12 / (1 - damping).
    pub tolerance: Option<f64>,
    /// The number of sweeps after which to give up.
    pub max_iterations: usize,
}

impl Default for RankOptions {
    fn default() -> Self {
        Self { damping: 0.85, teleport: None, tolerance: None, max_iterations: 100_000 }
    }
}

impl RankOptions {
    fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(1e-12 / (1.0 - self.damping))
    }
}

/// The PageRank of every node.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// The ranks by node number, which sum to 1.
    pub ranks: Vec<f64>,
    /// A bound on the L1 distance from the exact ranks, rounding included.
    pub error_bound: f64,
    /// The number of sweeps that it took.
    pub iterations: usize,
}

impl Ranking {
    /// The nodes with their ranks, highest first, and equal ones in the order of their numbers.
    pub fn sorted(&self) -> Vec<(StateId, f64)> {
        let mut nodes: Vec<_> = (0..).map(StateId).zip(self.ranks.iter().copied()).collect();
        nodes.sort_unstable_by_key(|&(node, rank)| {
            u128::from(!rank.to_bits()) << 32 | node.0 as u128
        });
        nodes
    }
}
