//! The stationary distribution by iteration.
//!
//! A small change between two rounds proves nothing, since a chain that mixes slowly changes little
//! while still far from its answer. So the iteration runs twice, from two random starts. Their
//! difference has a part in every slow mode, and dies only as fast as the slowest. The rounds
//! that this takes give the chain's time scale, which turns a round's change into an error.

use rand::RngExt;

use super::aggregate::Hierarchy;
use super::progress::Progress;
use crate::chain::ChainError;
use crate::chain::rows::{Lists, Rows, foresee_stream, pairwise_sum};
use crate::huge_pages;

/// After plain sweeps, each kind of aggregation: how many rounds must lie ahead before it takes
/// over, and its boldness. Steps between aggregates make a smooth error look stiffer than it is, so
/// on a lattice it pays to overshoot. Where mass circulates one way, it pays to hold back.
const STAGES: [(f64, f64); 3] = [(150.0, 1.5), (1000.0, 1.0), (1000.0, 0.5)];

/// The share of its old value that a state keeps in a sweep, so that none can cycle for ever.
const INERTIA: f64 = 0.05;

/// Shares are kept above this, where their ratios still mean something.
pub(super) const FLOOR: f64 = 1e-280;

/// The stationary distribution of an irreducible chain with no loops, given by target.
pub(super) fn solve(incoming: &Rows) -> Result<Vec<f64>, ChainError> {
    tracing::debug!("iterating on {} states", incoming.len());
    let level = Level::new(&incoming.columns, &incoming.values);
    let mut rng = crate::generator(0);
    let mut start = || huge_pages::collect((0..incoming.len()).map(|_| rng.random_range(0.1..1.0)));
    let (mut first, mut second) = (start(), start());
    let (mut progress, mut hierarchy) = (Progress::default(), None::<Hierarchy>);
    let (mut before, mut rounds, mut stages) =
        (huge_pages::filled(0.0, first.len()), 0.0, STAGES.into_iter().peekable());
    loop {
        before.copy_from_slice(&first);
        let improve = |shares: &mut Vec<f64>| {
            match &hierarchy {
                Some(hierarchy) => hierarchy.cycle(0, &level, shares),
                None => level.sweep(0..shares.len(), shares),
            }
            let sum = pairwise_sum(shares, |&share| share);
            shares.iter_mut().for_each(|share| *share = (*share / sum).max(FLOOR));
            sum.is_normal()
        };
        if rayon::join(|| improve(&mut first), || improve(&mut second)) != (true, true) {
            return Err(ChainError::OutOfRange);
        }
        // By the end the difference has fallen by over e¹⁰, so a tenth of the rounds is a lifetime.
        rounds += 1.0;
        let still_to_change = gap(&first, &before) * f64::max(rounds / 10.0, 1.0);
        if progress.converged(gap(&first, &second).max(still_to_change)) {
            return Ok(first);
        }
        if let Some((_, boldness)) =
            stages.next_if(|stage| progress.rounds_left_on_pace() > stage.0)
        {
            hierarchy = Some(Hierarchy::new(incoming, &first, boldness));
            progress.change_pace();
        }
        progress.check(incoming.values.len() * if hierarchy.is_some() { 16 } else { 2 })?;
    }
}

/// The greatest relative difference between two lists of shares.
fn gap(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b).abs() / a.min(*b)).fold(0.0, f64::max)
}

/// A chain without loops, as the transitions into each state.
pub(super) struct Level<'a> {
    pub(super) sources: &'a Lists<u32>,
    pub(super) rates: &'a [f64],
    outflow: Vec<f64>,
}

impl<'a> Level<'a> {
    pub(super) fn new(sources: &'a Lists<u32>, rates: &'a [f64]) -> Self {
        let mut outflow = huge_pages::filled(0.0, sources.len());
        sources.items.iter().zip(rates).for_each(|(&from, rate)| outflow[from as usize] += rate);
        Self { sources, rates, outflow }
    }

    /// A Gauss-Seidel sweep: each state in turn gets the share that balances its inflow.
    pub(super) fn sweep(&self, states: impl Iterator<Item = usize>, shares: &mut [f64]) {
        for state in states {
            let (arcs, mut inflow) = (self.sources.range(state), 0.0);
            foresee_stream(self.rates, arcs.start);
            foresee_stream(&self.sources.items, arcs.start);
            foresee_stream(&self.sources.bounds, state);
            foresee_stream(&self.outflow, state);
            for (at, rate) in arcs.clone().zip(&self.rates[arcs]) {
                inflow += shares[self.sources.prefetching(at, shares)] * rate;
            }
            shares[state] =
                INERTIA * shares[state] + (1.0 - INERTIA) / self.outflow[state] * inflow;
        }
    }
}
