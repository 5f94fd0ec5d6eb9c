//! Block Gauss-Seidel sweeps, under a bound on the error.
//!
//! The nodes are cut into slabs, each of which sees the new ranks of those before it. After a sweep
//! that changed the ranks by δ, one step of the surfer would change them by at most δ. Each step
//! shrinks the error by the damping d, so the error is at most δ / (1 - d), at any size.

use rayon::prelude::*;

use super::graph::Incoming;
use super::{Graph, RankOptions, Ranking};
use crate::chain::ChainError;
use crate::chain::rows::{Lists, pairwise_sum};

const SLABS: usize = 32;

/// The nodes in one thread's share of a slab. It is fixed, so that rounding is too.
const SHARE_NODES: usize = 4096;

/// The most that rounding can hide in a sweep, given that all long sums are pairwise.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

impl Graph {
    /// The stationary distribution of a surfer who follows a link, chosen by weight, or teleports.
    /// The result is the same for any number of threads.
    ///
    /// # Errors
    ///
    /// An option is out of its range, or the error is still over the tolerance after the most
    /// iterations.
    pub fn pagerank(&self, options: &RankOptions) -> Result<Ranking, ChainError> {
        let (damping, tolerance) = (options.damping, options.tolerance());
        let damping_fits = (0.0..1.0).contains(&damping);
        ChainError::check_setting(damping_fits, "the damping", "from 0 to below 1", damping)?;
        let (reachable, range) =
            (tolerance > 1.5 * ROUNDING / (1.0 - damping), "over 2.2e-14 / (1 - damping)");
        ChainError::check_setting(reachable, "the tolerance", range, tolerance)?;
        let len = self.places.len();
        let mut teleport = vec![1.0 / len as f64; len];
        if let Some(probs) = &options.teleport {
            ChainError::check_length(len, probs.len(), "teleport probabilities")?;
            self.places.iter().zip(&**probs).for_each(|(&at, &prob)| teleport[at as usize] = prob);
        }
        let mut ranking = match &self.incoming {
            Incoming::Plain(lists) => {
                self.iterate(lists, |&from, sent| sent[from as usize], &teleport, options)
            }
            Incoming::Weighted(lists) => {
                self.iterate(lists, |&(from, p), sent| p * sent[from as usize], &teleport, options)
            }
        }?;
        ranking.ranks = self.places.iter().map(|&place| ranking.ranks[place as usize]).collect();
        Ok(ranking)
    }

    /// Gives the ranks by place.
    fn iterate<Link: Sync>(
        &self,
        incoming: &Lists<Link>,
        inflow: impl Fn(&Link, &[f64]) -> f64 + Sync,
        teleport: &[f64],
        options: &RankOptions,
    ) -> Result<Ranking, ChainError> {
        let (&RankOptions { damping, max_iterations, .. }, tolerance) =
            (options, options.tolerance());
        let (mut ranks, linking) = (teleport.to_vec(), self.scales.len());
        let mut sent: Vec<_> = ranks.iter().zip(&self.scales).map(|(x, scale)| x * scale).collect();
        let masses = |ranks: &[f64]| {
            [&ranks[..linking], &ranks[linking..]].map(|part| pairwise_sum(part, |&rank| rank))
        };
        let slab_nodes = ranks.len().div_ceil(SLABS);
        let ([mut following, mut dangling], mut error_bound) = (masses(&ranks), 2.0);
        for iterations in 1..=max_iterations {
            let (jumping, mut change) = ((1.0 - damping) * following + dangling, 0.0);
            for (first, slab) in (0..).step_by(slab_nodes).zip(ranks.chunks_mut(slab_nodes)) {
                let update = |(share, ranks): (usize, &mut [f64])| {
                    let mut change = 0.0;
                    for (node, rank) in (first + share * SHARE_NODES..).zip(ranks) {
                        let linked = pairwise_sum(incoming.get(node), |link| inflow(link, &sent));
                        let new = damping * linked + jumping * teleport[node];
                        change += (new - std::mem::replace(rank, new)).abs();
                    }
                    change
                };
                change += if slab.len() > SHARE_NODES {
                    let shares = slab.par_chunks_mut(SHARE_NODES).enumerate();
                    shares.map(update).collect::<Vec<_>>().into_iter().sum()
                } else {
                    update((0, slab))
                };
                let senders = sent.iter_mut().zip(&self.scales).skip(first);
                senders.zip(slab).for_each(|((sent, scale), rank)| *sent = *rank * scale);
            }
            [following, dangling] = masses(&ranks);
            error_bound = (change / (following + dangling) + ROUNDING) / (1.0 - damping);
            if error_bound <= tolerance {
                tracing::debug!("{iterations} sweeps left an error of at most {error_bound:.1e}");
                ranks.iter_mut().for_each(|rank| *rank /= following + dangling);
                return Ok(Ranking { ranks, error_bound, iterations });
            }
        }
        Err(ChainError::NotConverged { iterations: max_iterations, error: error_bound })
    }
}
