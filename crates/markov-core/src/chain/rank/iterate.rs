//! Block Gauss-Seidel sweeps, under a bound on the error.
//!
//! The nodes are cut into slabs, each of which sees the new ranks of those before it. Threads
//! share a slab's bands. After a sweep that changed the ranks by δ, one step of the surfer would
//! change them by at most δ. Each step shrinks the error by the damping d, so the error is at most
//! δ / (1 - d), at any size.

use rayon::prelude::*;

use super::graph::Incoming;
use super::{Graph, RankOptions, Ranking};
use crate::chain::ChainError;
use crate::chain::bands::{Bands, MIN_BANDS, Weight};
use crate::chain::rows::pairwise_sum;
use crate::huge_pages;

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
        if let Some(probs) = &options.teleport {
            ChainError::check_length(self.scales.len(), probs.len(), "teleport probabilities")?;
        }
        match &self.incoming {
            Incoming::Plain(bands) => self.iterate(bands, options),
            Incoming::Weighted(bands) => self.iterate(bands, options),
        }
    }

    fn iterate(
        &self,
        bands: &Bands<impl Weight>,
        options: &RankOptions,
    ) -> Result<Ranking, ChainError> {
        let &RankOptions { damping, max_iterations, .. } = options;
        let (len, width, tolerance) = (self.scales.len(), bands.width, options.tolerance());
        let (given, even) = (options.teleport.as_deref(), 1.0 / len as f64);
        let teleport = |node: usize| given.map_or(even, |probs| probs[node]);
        let mut ranks = huge_pages::collect((0..len).map(teleport));
        let mut sent = huge_pages::collect(ranks.iter().zip(&self.scales).map(|(x, by)| x * by));
        let dangling: Vec<_> = (0..len).filter(|&node| self.scales[node] == 0.0).collect();
        let slab_nodes = len.div_ceil(MIN_BANDS).next_multiple_of(width);
        let (mut total, mut error_bound) = (pairwise_sum(&ranks, |&rank| rank), 2.0);
        // For each band, its ranks' change and their sum.
        let (mut outcomes, mut sums) = (Vec::new(), Vec::new());
        for iterations in 1..=max_iterations {
            let stuck = pairwise_sum(&dangling, |&node| ranks[node]);
            let jumping = (1.0 - damping) * total + damping * stuck;
            outcomes.clear();
            for (first, slab) in (0..).step_by(slab_nodes).zip(ranks.chunks_mut(slab_nodes)) {
                let update = |sums: &mut Vec<f64>, (band, ranks): (usize, &mut [f64])| {
                    let first = first + band * width;
                    let inflows = &mut bands.inflows(first / width, &sent, sums)[..ranks.len()];
                    // Each inflow gives way to the change that it makes.
                    let set = |((rank, inflow), jump): ((&mut f64, &mut f64), f64)| {
                        let new = damping * *inflow + jumping * jump;
                        *inflow = (new - std::mem::replace(rank, new)).abs();
                    };
                    let nodes = ranks.iter_mut().zip(&mut *inflows);
                    match given {
                        Some(probs) => nodes.zip(probs[first..].iter().copied()).for_each(set),
                        None => nodes.map(|node| (node, even)).for_each(set),
                    }
                    [inflows, ranks].map(|terms| pairwise_sum(terms, |&term| term))
                };
                if slab.len() > width {
                    outcomes.par_extend(
                        slab.par_chunks_mut(width).enumerate().map_init(Vec::new, update),
                    );
                } else {
                    outcomes.push(update(&mut sums, (0, slab)));
                }
                let senders = sent[first..].iter_mut().zip(&self.scales[first..]);
                senders.zip(slab).for_each(|((sent, scale), rank)| *sent = *rank * scale);
            }
            let change;
            [change, total] = [0, 1].map(|part| pairwise_sum(&outcomes, |outcome| outcome[part]));
            error_bound = (change / total + ROUNDING) / (1.0 - damping);
            if error_bound <= tolerance {
                tracing::debug!("{iterations} sweeps left an error of at most {error_bound:.1e}");
                ranks.iter_mut().for_each(|rank| *rank /= total);
                return Ok(Ranking { ranks, error_bound, iterations });
            }
        }
        Err(ChainError::NotConverged { iterations: max_iterations, error: error_bound })
    }
}
