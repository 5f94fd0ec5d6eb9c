//! The stationary distribution by iteration.
//!
//! A small change between two rounds proves nothing, since a chain that mixes slowly changes little
//! while still far from its answer. So the iteration runs twice, from two random starts. Their
//! difference has a part in every slow mode, and dies only as the error itself does.

use rand::RngExt;

use super::aggregate::Hierarchy;
use super::progress::{Progress, WINDOW};
use crate::chain::ChainError;
use crate::chain::rows::{Rows, pairwise_sum};

/// Plain sweeps go on while they promise to finish within this many.
const PATIENCE: f64 = 150.0;

/// The share of its old value that a state keeps in a sweep, so that none can cycle for ever.
pub(super) const INERTIA: f64 = 0.05;

/// Shares are kept above this, where their ratios still mean something.
const FLOOR: f64 = 1e-280;

/// Numbers in proportion to the stationary distribution of irreducible `moves` with no loops.
pub(super) fn solve(moves: &Rows) -> Result<Vec<f64>, ChainError> {
    tracing::debug!("iterating on {} states", moves.len());
    let incoming = moves.transposed();
    let outflow: Vec<f64> = (0..moves.len()).map(|from| moves.values(from).iter().sum()).collect();
    let mut rng = crate::generator(0);
    let mut start = || -> Vec<f64> { outflow.iter().map(|_| rng.random_range(0.1..1.0)).collect() };
    let (mut first, mut second) = (start(), start());
    let (mut progress, mut hierarchy) = (Progress::default(), None::<Hierarchy>);
    loop {
        let improve = |shares: &mut Vec<f64>| {
            match &hierarchy {
                Some(hierarchy) => hierarchy.cycle(&incoming, &outflow, shares),
                None => sweep(&incoming.columns, &incoming.values, &outflow, shares),
            }
            let sum = pairwise_sum(shares, |&share| share);
            shares.iter_mut().for_each(|share| *share = (*share / sum).max(FLOOR));
            sum.is_normal()
        };
        if rayon::join(|| improve(&mut first), || improve(&mut second)) != (true, true) {
            return Err(ChainError::OutOfRange);
        }
        let gaps = first.iter().zip(&second).map(|(a, b)| (a - b).abs() / a.min(*b));
        if progress.converged(gaps.fold(0.0, f64::max)) {
            return Ok(first);
        }
        if hierarchy.is_none() && progress.rounds_left(WINDOW) > PATIENCE {
            hierarchy = Some(Hierarchy::new(&incoming, &first));
        }
        progress.check(moves.values.len() * if hierarchy.is_some() { 16 } else { 2 })?;
    }
}

/// One Gauss-Seidel sweep: each state in turn gets the share that balances its inflow.
pub(super) fn sweep(
    sources: &crate::chain::rows::Lists<u32>,
    rates: &[f64],
    outflow: &[f64],
    shares: &mut [f64],
) {
    for (state, outflow) in outflow.iter().enumerate() {
        let arcs = sources.get(state).iter().zip(&rates[sources.range(state)]);
        let inflow: f64 = arcs.map(|(&from, rate)| shares[from as usize] * rate).sum();
        shares[state] = INERTIA * shares[state] + (1.0 - INERTIA) / outflow * inflow;
    }
}
