//! A graph laid out for sweeping.

use crate::chain::bands::Bands;
use crate::chain::model::find_state;
use crate::chain::rows::{Lists, pairwise_sum};
use crate::chain::{ChainError, Links};
use crate::{Alphabet, DistributionError, StateId, huge_pages};

/// A directed graph with named nodes, ready to be ranked.
///
/// ```
/// use markov_core::chain::{Graph, Links, RankOptions};
///
/// let mut links = Links::default();
/// links.add("u", "v", 1.0)?;
/// let ranking = Graph::new(links)?.pagerank(&RankOptions::default())?;
/// assert!((ranking.ranks[1] - 37.0 / 57.0).abs() <= ranking.error_bound);
/// # Ok::<(), markov_core::chain::ChainError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Alphabet<StateId>,
    pub(super) incoming: Incoming,
    /// For each node, what turns its rank into the rank that it sends; 0 if it has no links.
    pub(super) scales: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(super) enum Incoming {
    Plain(Bands<()>),
    /// With the probability that the source takes each link.
    Weighted(Bands<f64>),
}

impl Graph {
    /// Lays out the links.
    ///
    /// # Errors
    ///
    /// There are no nodes, or one node's weights add up to infinity.
    pub fn new(links: Links) -> Result<Self, ChainError> {
        let Links { nodes, ends, weights } = links;
        let len = nodes.len();
        if len == 0 {
            return Err(ChainError::Empty);
        }
        ChainError::check_size(ends.len(), u32::MAX as usize, "links")?;
        tracing::debug!("laying out {len} nodes and {} links", ends.len());
        let mut scales = huge_pages::with_capacity(len);
        let incoming = if weights.is_empty() {
            let outgoing = Lists::grouped(len, ends.iter().map(|&[from, to]| (from, (to, ()))));
            drop(ends);
            let degrees = (0..len).map(|node| outgoing.range(node).len() as f64);
            scales.extend(degrees.map(|degree| if degree > 0.0 { degree.recip() } else { 0.0 }));
            Incoming::Plain(Bands::new(len, |node| outgoing.get(node).iter().copied()))
        } else {
            let keyed = ends.iter().zip(&weights).map(|(&[from, to], &x)| (from, (to, x)));
            let mut outgoing = Lists::grouped(len, keyed);
            drop((ends, weights));
            for (node, name) in nodes.names().enumerate() {
                let links = outgoing.get_mut(node);
                let sum = pairwise_sum(links, |link| link.1);
                if sum.is_infinite() {
                    let cause = DistributionError::Sum(sum);
                    return Err(ChainError::Row { state: name.into(), cause });
                }
                links.iter_mut().for_each(|link| link.1 /= sum);
                scales.push(f64::from(sum > 0.0));
            }
            Incoming::Weighted(Bands::new(len, |node| outgoing.get(node).iter().copied()))
        };
        Ok(Self { nodes, incoming, scales })
    }

    /// The names of the nodes.
    pub fn nodes(&self) -> &Alphabet<StateId> {
        &self.nodes
    }

    /// The node with this name, however its accents are typed.
    ///
    /// # Errors
    ///
    /// There is none.
    pub fn node(&self, name: &str) -> Result<StateId, ChainError> {
        find_state(&self.nodes, name)
    }
}
