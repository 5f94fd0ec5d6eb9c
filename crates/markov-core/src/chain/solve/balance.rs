//! The stationary distribution by iteration.
//!
//! A small change between two rounds proves nothing, since a chain that mixes slowly changes little
//! while still far from its answer. So the iteration runs twice, from two random starts. Their
//! difference has a part in every slow mode, and dies only as fast as the slowest. The rounds
//! that this takes give the chain's time scale, which turns a round's change into an error.

use std::array::from_fn;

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
    // With a state's two shares side by side, one read from anywhere serves both runs.
    let starts = (0..incoming.len()).map(|_| [(); 2].map(|()| rng.random_range(0.1..1.0)));
    let mut runs = huge_pages::collect(starts);
    let (mut progress, mut hierarchy) = (Progress::default(), None::<Hierarchy>);
    let (mut answer, mut rounds, mut stages) =
        (one_run(&runs, 0), 0.0, STAGES.into_iter().peekable());
    loop {
        match &hierarchy {
            Some(hierarchy) => {
                let cycled = |run| {
                    let mut shares = one_run(&runs, run);
                    hierarchy.cycle(0, &level, &mut shares);
                    shares
                };
                let (first, second) = rayon::join(|| cycled(0), || cycled(1));
                runs.clear();
                runs.extend(first.into_iter().zip(second).map(<[f64; 2]>::from));
            }
            None => level.sweep(0..runs.len(), &mut runs),
        }
        // A piece at a time, the second run's shares are still in the cache.
        let add_up = |runs: &[[f64; 2]]| [0, 1].map(|run| pairwise_sum(runs, |shares| shares[run]));
        let sums = add_up(&Vec::from_iter(runs.chunks(1 << 10).map(add_up)));
        if !sums.iter().all(|sum| sum.is_normal()) {
            return Err(ChainError::OutOfRange);
        }
        // By the end the difference has fallen by over e¹⁰, so a tenth of the rounds is a lifetime.
        rounds += 1.0;
        let (lifetime, mut error) = (f64::max(rounds / 10.0, 1.0), 0.0);
        for (shares, before) in runs.iter_mut().zip(&mut answer) {
            *shares = [0, 1].map(|run| larger(shares[run] / sums[run], FLOOR));
            let change = gap(shares[0], std::mem::replace(before, shares[0]));
            error = larger(error, larger(gap(shares[0], shares[1]), change * lifetime));
        }
        if progress.converged(error) {
            return Ok(answer);
        }
        if let Some((_, boldness)) =
            stages.next_if(|stage| progress.rounds_left_on_pace() > stage.0)
        {
            hierarchy = Some(Hierarchy::new(incoming, &answer, boldness));
            progress.change_pace();
        }
        progress.check(incoming.values.len() * if hierarchy.is_some() { 16 } else { 2 })?;
    }
}

fn one_run(runs: &[[f64; 2]], run: usize) -> Vec<f64> {
    huge_pages::collect(runs.iter().map(|shares| shares[run]))
}

/// The relative difference between two shares.
fn gap(a: f64, b: f64) -> f64 {
    (a - b).abs() / if a < b { a } else { b }
}

/// Of finite numbers. `f64::max` is slower, for its care of NaN.
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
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
    pub(super) fn sweep<const RUNS: usize>(
        &self,
        states: impl Iterator<Item = usize>,
        shares: &mut [[f64; RUNS]],
    ) {
        for state in states {
            let (arcs, mut inflows) = (self.sources.range(state), [0.0; RUNS]);
            foresee_stream(self.rates, arcs.start);
            foresee_stream(&self.sources.items, arcs.start);
            foresee_stream(&self.sources.bounds, state);
            foresee_stream(&self.outflow, state);
            for (at, rate) in arcs.clone().zip(&self.rates[arcs]) {
                let sent = shares[self.sources.prefetching(at, shares)];
                inflows = from_fn(|run| inflows[run] + sent[run] * rate);
            }
            let (old, gain) = (shares[state], (1.0 - INERTIA) / self.outflow[state]);
            shares[state] = from_fn(|run| INERTIA * old[run] + gain * inflows[run]);
        }
    }
}
