//! The forward step of a pair of models, for all symbols at once.

use std::ops::Range;

use fearless_simd::Simd;
use markov_core::SymbolId;
use prefetch_index::prefetch_index;

use super::blocks::{Block, Sums, Vector, lanes};
use super::pair::Pair;

/// How far ahead the arcs' probabilities are asked for.
const AHEAD: usize = 512;

/// Storage for stepping a [`Pair`].
pub(super) struct Stepper<'a> {
    pair: &'a Pair,
    /// The weights after the silent move.
    sources: Sums,
    /// Whether most arcs leave the sources, so that it does not pay to list those that do.
    is_broad: bool,
    /// Else, for each label, the runs of arcs that can emit it next.
    runs: Vec<Vec<Range<u32>>>,
    /// The labels that have runs.
    used: Vec<u32>,
    targets: Sums,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(pair: &'a Pair) -> Self {
        let [sources, targets] = [pair.blocks(); 2].map(Sums::new);
        let runs = vec![Vec::new(); pair.names.len()];
        Self { pair, sources, is_broad: false, runs, used: Vec::new(), targets }
    }

    /// Finds, in order, `symbols` among which are all that can follow `vector`, for [`Self::after`].
    #[inline(always)]
    pub(super) fn next_symbols(
        &mut self,
        simd: impl Simd,
        vector: &[Block],
        symbols: &mut Vec<SymbolId>,
    ) {
        let pair = self.pair;
        self.sources.drain(|_| {});
        for block in vector {
            let Some((moves, first)) = pair.moves(block) else {
                self.sources.add(simd, std::iter::once(block.terms(simd)), |_, _| {});
                continue;
            };
            for lane in lanes(block.present) {
                let terms = moves.times(simd, block.values[lane], first + lane);
                self.sources.add(simd, terms, |_, _| {});
            }
        }
        symbols.clear();
        let leaving: usize =
            self.sources.states_since(&mut 0).map(|from| pair.runs.range(from).len()).sum();
        self.is_broad = leaving > pair.runs.total_len().max(pair.symbols.len()) / 2;
        if self.is_broad {
            return symbols.extend(pair.symbols.ids());
        }
        self.used.drain(..).for_each(|label| self.runs[label as usize].clear());
        self.sources.states_since(&mut 0).flat_map(|from| pair.runs.get(from)).for_each(|run| {
            let runs = &mut self.runs[run.label as usize];
            self.used.extend(runs.is_empty().then_some(run.label));
            runs.push(run.blocks.clone());
        });
        symbols.extend(self.used.iter().flat_map(|&label| &pair.names[label as usize]));
        symbols.sort_unstable();
        symbols.dedup();
    }

    /// Finds the `vector` that follows on one of those symbols.
    #[inline(always)]
    pub(super) fn after(&mut self, simd: impl Simd, symbol: SymbolId, vector: &mut Vector) {
        let Pair { labels, arcs, sources, stretches, .. } = self.pair;
        let (weight, probs) = (self.sources.entries(), self.pair.probs.as_slice());
        for label in labels[symbol.index()].into_iter().flatten().map(|label| label as usize) {
            let runs = if self.is_broad { &stretches[label..=label] } else { &self.runs[label] };
            for run in runs.iter().map(|run| run.start as usize..run.end as usize) {
                let blocks = sources[run.clone()].iter().zip(&arcs[run]);
                let terms = blocks.filter_map(
                    #[inline(always)]
                    |(&from, span)| {
                        prefetch_index(probs, span.start + AHEAD);
                        Some(span.times(simd, weight(from as usize)?, probs))
                    },
                );
                self.targets.add(simd, terms, |_, _| {});
            }
        }
        vector.clear();
        self.targets.drain(|block| vector.push(block));
    }
}
