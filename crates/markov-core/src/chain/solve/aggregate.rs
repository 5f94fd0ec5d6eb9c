//! Multilevel aggregation (Horton and Leutenegger), for chains on which sweeps alone are slow.
//!
//! Sweeps settle the proportions among close neighbours. States that trade much are merged, and
//! the smaller chain of the flows between the merged states tells how to scale each of them.

use super::balance::Level;
use super::front::Front;
use crate::chain::rows::{Lists, Rows};

/// A chain this small is eliminated.
const COARSEST_STATES: usize = 64;

/// A flow is strong if it is at least this share of the largest one into its state.
const STRONG: f64 = 0.25;

/// The most states that start an aggregate together.
const MAX_FOUNDERS: usize = 8;

const NONE: u32 = u32::MAX;

/// How the states of one level merge into those of the next.
struct Merge {
    aggregate_of: Vec<u32>,
    /// For each transition, the one between aggregates that it adds to, if any.
    arc_of: Vec<u32>,
    /// The aggregates that lead to each.
    sources: Lists<u32>,
}

pub(super) struct Hierarchy {
    merges: Vec<Merge>,
    /// The power to which the factors from a coarser level are raised.
    boldness: f64,
}

impl Hierarchy {
    /// Merges by the flows that `shares` would bring about.
    pub(super) fn new(incoming: &Rows, shares: &[f64], boldness: f64) -> Self {
        let mut flows = flows(&incoming.columns, &incoming.values, shares).collect::<Vec<_>>();
        let mut merges = Vec::<Merge>::new();
        loop {
            let sources = merges.last().map_or(&incoming.columns, |merge| &merge.sources);
            tracing::debug!("a level of {} states, {} transitions", sources.len(), flows.len());
            if sources.len() <= COARSEST_STATES {
                return Self { merges, boldness };
            }
            let merge = Merge::new(sources, &flows);
            flows = merge.sum(flows.into_iter());
            merges.push(merge);
        }
    }

    /// Improves `shares` on the level at `depth` and on all coarser ones.
    pub(super) fn cycle(&self, depth: usize, level: &Level, shares: &mut [f64]) {
        let Some(merge) = self.merges.get(depth) else { return eliminate(level, shares) };
        level.sweep::<1>(0..shares.len(), shares.as_chunks_mut().0);
        let rates = merge.sum(flows(level.sources, level.rates, shares));
        let (coarse, mut factors) =
            (Level::new(&merge.sources, &rates), vec![1.0; merge.sources.len()]);
        // A level that costs much less than this one is worth more visits.
        let visits = (level.rates.len() * 2 / 3 / rates.len().max(1)).clamp(1, 3);
        (0..visits).for_each(|_| self.cycle(depth + 1, &coarse, &mut factors));
        // Overshooting would build up over levels that are visited only once.
        let excess = if visits > 1 { self.boldness } else { self.boldness.min(1.0) } - 1.0;
        factors.iter_mut().for_each(|factor| *factor *= factor.clamp(0.25, 4.0).powf(excess));
        for (share, &aggregate) in shares.iter_mut().zip(&merge.aggregate_of) {
            *share *= factors[aggregate as usize];
        }
        level.sweep::<1>((0..shares.len()).rev(), shares.as_chunks_mut().0);
    }
}

fn flows(sources: &Lists<u32>, rates: &[f64], shares: &[f64]) -> impl Iterator<Item = f64> {
    sources.items.iter().zip(rates).map(|(&from, rate)| shares[from as usize] * rate)
}

/// Solves the coarsest level, or leaves it as it is if a rate underflows.
fn eliminate(&Level { sources, rates, .. }: &Level, shares: &mut [f64]) {
    let (mut front, last) = (Front::default(), shares.len() - 1);
    front.reset(shares.len(), 0.0);
    for to in 0..shares.len() {
        sources.range(to).for_each(|at| front.row_mut(sources.items[at] as usize)[to] = rates[at]);
    }
    if front.eliminate(last).is_ok() {
        for state in (0..last).rev() {
            let inflows = front.rates_into(state).zip(&shares[state + 1..]);
            let inflow: f64 = inflows.map(|(rate, share)| rate * share).sum();
            shares[state] = inflow / front.pivots[state];
        }
    }
}

impl Merge {
    fn new(sources: &Lists<u32>, flows: &[f64]) -> Self {
        let (aggregate_of, count) = aggregates(sources, flows);
        let members = Lists::grouped(count, aggregate_of.iter().copied().zip(0_u32..));
        let (mut coarse, mut arc_of) = (Lists::default(), vec![NONE; flows.len()]);
        let mut latest_arc = vec![NONE; count];
        for to in 0..count {
            let first = coarse.items.len() as u32;
            for arc in members.get(to).iter().flat_map(|&state| sources.range(state as usize)) {
                let from = aggregate_of[sources.items[arc] as usize];
                if from as usize != to {
                    let latest = &mut latest_arc[from as usize];
                    if !(first..NONE).contains(latest) {
                        *latest = coarse.items.len() as u32;
                        coarse.items.push(from);
                    }
                    arc_of[arc] = *latest;
                }
            }
            coarse.push([]);
        }
        Self { aggregate_of, arc_of, sources: coarse }
    }

    /// The flows between aggregates.
    fn sum(&self, flows: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.sources.items.len()];
        for (&arc, flow) in self.arc_of.iter().zip(flows).filter(|&(&arc, _)| arc != NONE) {
            sums[arc as usize] += flow;
        }
        sums
    }
}

/// Each state's aggregate, and their number. A state founds one with its strong sources if they
/// are free, and else joins the strongest. So there are at most half as many as states.
fn aggregates(sources: &Lists<u32>, flows: &[f64]) -> (Vec<u32>, usize) {
    let (mut aggregate_of, mut count) = (vec![NONE; sources.len()], 0);
    let mut strong = Vec::new();
    for patient in [true, false] {
        for state in 0..sources.len() {
            let arcs = sources.range(state).map(|arc| (sources.items[arc] as usize, flows[arc]));
            let strongest = arcs.clone().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((strongest, most)) = strongest.filter(|_| aggregate_of[state] == NONE) else {
                continue;
            };
            strong.clear();
            strong.extend(arcs.filter(|arc| arc.1 >= STRONG * most).map(|arc| arc.0));
            let all = strong.len();
            strong.retain(|&from| aggregate_of[from] == NONE);
            if !patient && aggregate_of[strongest] != NONE {
                aggregate_of[state] = aggregate_of[strongest];
            } else if !patient || strong.len() >= all.min(MAX_FOUNDERS) {
                let founders = strong.iter().take(MAX_FOUNDERS).chain([&state]);
                founders.for_each(|&founder| aggregate_of[founder] = count as u32);
                count += 1;
            }
        }
    }
    (aggregate_of, count)
}
