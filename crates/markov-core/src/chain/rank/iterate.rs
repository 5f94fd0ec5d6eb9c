//! Block Gauss-Seidel sweeps, under a bound on the error.
//!
//! The nodes are cut into slabs, each of which sees the new ranks of those before it. Threads
//! share a slab's bands. After a sweep that changed the ranks by δ, one step of the surfer would
//! change them by at most δ. Each step shrinks the error by the damping d, so the error is at most
//! δ / (1 - d), at any size.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::graph::Incoming;
use super::{Graph, RankOptions, Ranking};
use crate::chain::ChainError;
use crate::chain::bands::{Bands, MIN_BANDS, Weight};
use crate::chain::rows::pairwise_sum;
use crate::huge_pages;

/// The most that rounding can hide in a sweep, given that all long sums are pairwise.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// A slab of no more bands than this is done before other threads would have started.
const TASK_BANDS: usize = 4;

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
            ChainError::check_length(self.divisors.len(), probs.len(), "teleport probabilities")?;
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
        let (len, width, tolerance) = (self.divisors.len(), bands.width, options.tolerance());
        let (given, even) = (options.teleport.as_deref(), 1.0 / len as f64);
        let teleport = |node: usize| given.map_or(even, |probs| probs[node]);
        // Only what each node sends is kept, so that a sweep has little to bring from memory.
        let shares =
            self.divisors.iter().enumerate().map(|(node, &by)| teleport(node) / f64::from(by));
        let mut sent = huge_pages::collect(shares);
        let slab_nodes = len.div_ceil(MIN_BANDS).next_multiple_of(width);
        let mut total = given.map_or(1.0, |probs| pairwise_sum(probs, |&prob| prob));
        // For each band, its ranks' change and their sum.
        let (mut outcomes, mut error_bound) = (Vec::new(), 2.0);
        let (level, mut sums, mut slab) = (Level::new(), Vec::new(), Vec::new());
        for iterations in 1..=max_iterations {
            let stuck = pairwise_sum(&self.dangling, |&node| sent[node as usize]);
            let jumping = (1.0 - damping) * total + damping * stuck;
            outcomes.clear();
            for first in (0..len).step_by(slab_nodes) {
                slab.resize(slab_nodes.min(len - first), 0.0);
                let update = |sums: &mut Vec<f64>, (band, next): (usize, &mut [f64])| {
                    let nodes = first + band * width..first + band * width + next.len();
                    let inflows =
                        &mut bands.inflows(nodes.start / width, &sent, sums)[..next.len()];
                    match given {
                        Some(probs) => next.copy_from_slice(&probs[nodes.clone()]),
                        None => next.fill(even),
                    }
                    let (sent, divisors) = (&sent[nodes.clone()], &self.divisors[nodes]);
                    dispatch!(level, _ => {
                        settle([damping, jumping], inflows, next, sent, divisors)
                    })
                };
                if slab.len() > TASK_BANDS * width {
                    let bands = slab.par_chunks_mut(width).enumerate().with_min_len(TASK_BANDS / 2);
                    outcomes.par_extend(bands.map_init(Vec::new, update));
                } else {
                    let bands = slab.chunks_mut(width).enumerate();
                    outcomes.extend(bands.map(|band| update(&mut sums, band)));
                }
                sent[first..][..slab.len()].copy_from_slice(&slab);
            }
            let change;
            [change, total] = [0, 1].map(|part| pairwise_sum(&outcomes, |outcome| outcome[part]));
            error_bound = (change / total + ROUNDING) / (1.0 - damping);
            if error_bound <= tolerance {
                tracing::debug!("{iterations} sweeps left an error of at most {error_bound:.1e}");
                let nodes = sent.iter_mut().zip(&self.divisors);
                nodes.for_each(|(sent, &by)| *sent = *sent * f64::from(by) / total);
                return Ok(Ranking { ranks: sent, error_bound, iterations });
            }
        }
        Err(ChainError::NotConverged { iterations: max_iterations, error: error_bound })
    }
}

/// Turns `next` from some nodes' shares of the teleports into what they send from now on. Gives the
/// change in their ranks, and the sum of the new ones.
#[inline(always)]
fn settle(
    [damping, jumping]: [f64; 2],
    inflows: &mut [f64],
    next: &mut [f64],
    sent: &[f64],
    divisors: &[u32],
) -> [f64; 2] {
    // Each inflow gives way to the change that it makes.
    for ((inflow, rank), (sent, &by)) in
        inflows.iter_mut().zip(&mut *next).zip(sent.iter().zip(divisors))
    {
        *rank = damping * *inflow + jumping * *rank;
        *inflow = (*rank - sent * f64::from(by)).abs();
    }
    let outcome = [&*inflows, next].map(|terms| pairwise_sum(terms, |&term| term));
    next.iter_mut().zip(divisors).for_each(|(rank, &by)| *rank /= f64::from(by));
    outcome
}
