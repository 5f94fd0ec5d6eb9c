//! A graph laid out for sweeping.

use crate::chain::model::find_state;
use crate::chain::rows::{Lists, pairwise_sum};
use crate::chain::{ChainError, Links};
use crate::{Alphabet, DistributionError, StateId};

/// Nodes with up to this many incoming links are placed beside others with just as many.
const SORTED_DEGREES: u32 = 32;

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
    /// Each node's place in the tables below. Those with many links come first, so that the
    /// values read most often share the cache, and those with none last. Among the like, runs of
    /// equal in-degree spare the processor a wrong guess at the end of each list.
    pub(super) places: Vec<u32>,
    pub(super) incoming: Incoming,
    /// For each node that has links, what turns its rank into the rank sent per unit of weight.
    pub(super) scales: Vec<f64>,
}

/// The places that link to each place.
#[derive(Clone, Debug)]
pub(super) enum Incoming {
    Plain(Lists<u32>),
    /// With the probability that the source takes this link.
    Weighted(Lists<(u32, f64)>),
}

impl Graph {
    /// Lays out the links.
    ///
    /// # Errors
    ///
    /// There are no nodes, or one node's weights add up to infinity.
    pub fn new(links: Links) -> Result<Self, ChainError> {
        let Links { nodes, mut ends, weights } = links;
        let len = nodes.len();
        if len == 0 {
            return Err(ChainError::Empty);
        }
        ChainError::check_size(ends.len(), u32::MAX as usize, "links")?;
        let mut degrees = vec![[0_u32; 2]; len];
        for &[from, to] in &ends {
            degrees[from as usize][0] += 1;
            degrees[to as usize][1] += 1;
        }
        let key = |&[out, into]: &[u32; 2]| {
            out.leading_zeros() * (SORTED_DEGREES + 1) + into.min(SORTED_DEGREES)
        };
        let keys = key(&[0, u32::MAX]) as usize + 1;
        let order = Lists::grouped(keys, degrees.iter().map(key).zip(0_u32..)).items;
        let mut places = vec![0; len];
        order.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        let out_degrees = order.iter().map(|&node| degrees[node as usize][0]);
        let mut scales: Vec<_> =
            out_degrees.take_while(|&out| out > 0).map(|out| f64::from(out).recip()).collect();
        ends.as_flattened_mut().iter_mut().for_each(|node| *node = places[*node as usize]);

        let incoming = if weights.is_empty() {
            Incoming::Plain(Lists::grouped(len, ends.iter().map(|&[from, to]| (to, from))))
        } else {
            let links = ends.iter().zip(&weights);
            let sums = weight_sums(scales.len(), links.clone().map(|(ends, &x)| (ends[0], x)));
            if let Some(place) = sums.iter().position(|sum| sum.is_infinite()) {
                let state = nodes.name(StateId(order[place])).into();
                return Err(ChainError::Row { state, cause: DistributionError::Sum(sums[place]) });
            }
            scales.fill(1.0);
            let keyed = links.map(|(&[from, to], x)| (to, (from, x / sums[from as usize])));
            Incoming::Weighted(Lists::grouped(len, keyed))
        };
        tracing::debug!("laid out {len} nodes and {} links", ends.len());
        Ok(Self { nodes, places, incoming, scales })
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

fn weight_sums(len: usize, weights: impl Iterator<Item = (u32, f64)> + Clone) -> Vec<f64> {
    let lists = Lists::grouped(len, weights);
    (0..len).map(|node| pairwise_sum(lists.get(node), |&weight| weight)).collect()
}
