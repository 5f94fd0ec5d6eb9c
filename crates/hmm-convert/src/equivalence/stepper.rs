//! The forward step of a pair of models, for all symbols at once.

use markov_core::SymbolId;
use markov_core::trellis::zip_lanes;

use super::pair::{Pair, Run, Vector};

/// Storage for stepping a [`Pair`].
pub(super) struct Stepper<'a> {
    pair: &'a Pair,
    /// For each label, the runs of arcs that can emit it next, with their sources' weights.
    terms: Vec<Vec<(Run, f64)>>,
    /// The labels that have terms.
    used: Vec<u32>,
    sums: Sums,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(pair: &'a Pair) -> Self {
        let sums = Sums { weights: vec![UNREACHED; pair.states()], reached: Vec::new() };
        Self { pair, terms: vec![Vec::new(); pair.names.len()], used: Vec::new(), sums }
    }

    /// Finds the `symbols` that can follow `vector`, in order, for [`Self::after`].
    pub(super) fn next_symbols(&mut self, vector: &Vector, symbols: &mut Vec<SymbolId>) {
        for &(from, weight) in vector {
            self.sums.add(weight, self.pair.moves.get(from as usize).iter().copied());
        }
        self.used.drain(..).for_each(|label| self.terms[label as usize].clear());
        for (from, weight) in self.sums.drain() {
            for run in self.pair.runs.get(from as usize) {
                let terms = &mut self.terms[run.label as usize];
                self.used.extend(terms.is_empty().then_some(run.label));
                terms.push((run.clone(), weight));
            }
        }
        symbols.clear();
        symbols.extend(self.used.iter().flat_map(|&label| &self.pair.names[label as usize]));
        symbols.sort_unstable();
        symbols.dedup();
    }

    /// Finds the `vector` that follows on one of those symbols.
    pub(super) fn after(&mut self, symbol: SymbolId, vector: &mut Vector) {
        let Pair { labels, targets, probs, .. } = self.pair;
        for label in labels[symbol.index()].into_iter().flatten() {
            let mut reached = None;
            for &(Run { ref arcs, first, .. }, weight) in &self.terms[label as usize] {
                let probs = &probs[arcs.clone()];
                match first.map(|first| (first as usize, probs.len())) {
                    // The same targets again need no bookkeeping, and are added as a vector.
                    row @ Some((first, len)) if row == reached => {
                        let sums = &mut self.sums.weights[first..first + len];
                        zip_lanes(sums, probs, |sum, prob| sum + weight * prob);
                    }
                    row => {
                        let targets = targets[arcs.clone()].iter().copied();
                        self.sums.add(weight, targets.zip(probs.iter().copied()));
                        reached = row;
                    }
                }
            }
        }
        vector.clear();
        vector.extend(self.sums.drain());
    }
}

/// Not 0, since a state may be reached with a weight that has underflowed.
const UNREACHED: f64 = -1.0;

/// A sparse vector that is being summed.
struct Sums {
    weights: Vec<f64>,
    reached: Vec<u32>,
}

impl Sums {
    #[inline]
    fn add(&mut self, factor: f64, terms: impl Iterator<Item = (u32, f64)>) {
        let weights = self.weights.as_mut_slice();
        for (state, term) in terms {
            let weight = &mut weights[state as usize];
            if *weight < 0.0 {
                *weight = 0.0;
                self.reached.push(state);
            }
            *weight += factor * term;
        }
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let take = |state| (state, std::mem::replace(&mut self.weights[state as usize], UNREACHED));
        self.reached.drain(..).map(take)
    }
}
