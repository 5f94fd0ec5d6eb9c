//! A graph laid out for sweeping.

use crate::chain::bands::{Bands, Weight};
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
    /// For each node, its rank over what it sends: the number of its links if they are plain.
    pub(super) divisors: Vec<u32>,
    /// The nodes that have no links.
    pub(super) dangling: Vec<u32>,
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
        let len = links.nodes.len();
        if len == 0 {
            return Err(ChainError::Empty);
        }
        ChainError::check_size(links.ends.len(), u32::MAX as usize, "links")?;
        tracing::debug!("laying out {len} nodes and {} links", links.ends.len());
        if links.weights.is_empty() {
            let outgoing = links.by_source(|_| ());
            let divisors = (0..len).map(|node| outgoing.range(node).len().max(1) as u32);
            return Ok(Self::of(links, &outgoing, huge_pages::collect(divisors), Incoming::Plain));
        }
        let mut outgoing = links.by_source(|link| links.weights[link]);
        for (node, name) in links.nodes.names().enumerate() {
            let targets = outgoing.get_mut(node);
            let sum = pairwise_sum(targets, |target| target.1);
            if sum.is_infinite() {
                let cause = DistributionError::Sum(sum);
                return Err(ChainError::Row { state: name.into(), cause });
            }
            targets.iter_mut().for_each(|target| target.1 /= sum);
        }
        Ok(Self::of(links, &outgoing, huge_pages::filled(1, len), Incoming::Weighted))
    }

    fn of<W: Weight>(
        Links { nodes, ends, weights }: Links,
        outgoing: &Lists<(u32, W)>,
        divisors: Vec<u32>,
        kind: fn(Bands<W>) -> Incoming,
    ) -> Self {
        drop((ends, weights));
        let dangling =
            (0..nodes.len() as u32).filter(|&node| outgoing.get(node as usize).is_empty());
        let incoming = kind(Bands::new(nodes.len(), |node| outgoing.get(node).iter().copied()));
        Self { dangling: dangling.collect(), nodes, incoming, divisors }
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
