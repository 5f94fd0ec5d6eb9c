//! Baum-Welch for arcs. Freezing treats an arc as a transition a(i,j) times an emission b(i,j,k).

use std::collections::HashSet;

use markov_core::hmm::{FitOptions, Frozen, Job, Outcome, Sequence, Trainable, Uses};
use markov_core::{Generator, StateId, SymbolId};

use crate::{Arc, Nondeterministic};

impl Trainable for Nondeterministic {
    fn count_len(&self) -> usize {
        self.matrices().count_len()
    }

    fn count(
        &self,
        symbols: &[SymbolId],
        (): &mut (),
        job: &mut Job,
        counts: &mut [f64],
    ) -> Outcome {
        self.matrices().count(symbols, job, counts)
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        let Uses { start, mut by_symbol, gaps } = self.matrices().uses(counts);
        let (moves, has_gaps) = (self.matrices().moves(), gaps.iter().any(|&count| count > 0.0));
        // A symbol's arcs come in the same order in the model and in its matrix.
        let count = |arc: &Arc| {
            let seen = by_symbol[arc.symbol.index()].next().unwrap_or_default();
            if !has_gaps {
                return seen;
            }
            // A move whose symbol is missing is shared among the arcs that could have made it.
            let gap = moves.partition_point(|step| (step.from, step.to) < (arc.from.0, arc.to.0));
            seen + gaps[gap] * (arc.prob / moves[gap].weight)
        };
        let arc_counts: Vec<_> = self.arcs().iter().map(count).collect();
        let start: Vec<_> = self.start().iter().map(|(state, _)| start[state.index()]).collect();
        self.refitted(&start, &arc_counts, options)
    }

    fn randomized(&self, _: &[Sequence<SymbolId>], frozen: Frozen, rng: &mut Generator) -> Self {
        let mut counts = vec![1.0; self.start().len() + self.arcs().len()];
        FitOptions::randomize_row(&mut counts, rng);
        let (start, arcs) = counts.split_at(self.start().len());
        self.refitted(start, arcs, &FitOptions { frozen, ..FitOptions::default() })
    }

    fn has_twins(&self) -> bool {
        let emissions = |state: StateId| -> Vec<_> {
            let by_symbol = self.arcs_from(state).chunk_by(|a, b| a.symbol == b.symbol);
            let sum = |arcs: &[Arc]| arcs.iter().map(|arc| arc.prob).sum::<f64>() as f32;
            by_symbol.map(|arcs| (arcs[0].symbol, sum(arcs).to_bits())).collect()
        };
        let (mut seen, mut rows) = (HashSet::new(), self.states().ids().map(emissions));
        self.check_deterministic().is_err() && rows.any(|row| !row.is_empty() && !seen.insert(row))
    }

    fn free_parameters(&self, frozen: Frozen) -> usize {
        let moves = self.matrices().moves().len();
        let rows = self.arcs().chunk_by(|a, b| a.from == b.from).count();
        let free = |is_frozen: bool, count: usize| if is_frozen { 0 } else { count };
        free(frozen.start, self.start().len() - 1)
            + free(frozen.transitions, moves - rows)
            + free(frozen.emissions, self.arcs().len() - moves)
    }
}

impl Nondeterministic {
    /// The model that makes these counts of its start states and arcs likeliest.
    fn refitted(&self, start_counts: &[f64], arc_counts: &[f64], options: &FitOptions) -> Self {
        let mut start: Vec<_> = self.start().iter().map(|&(_, prob)| prob).collect();
        if !options.frozen.start {
            options.reestimate_row(&mut start, start_counts);
        }
        let (mut probs, mut counts) = (Vec::with_capacity(arc_counts.len()), arc_counts);
        for arcs in self.arcs().chunk_by(|a, b| a.from == b.from) {
            let (first, own);
            (first, (own, counts)) = (probs.len(), counts.split_at(arcs.len()));
            probs.extend(arcs.iter().map(|arc| arc.prob));
            match (options.frozen.transitions, options.frozen.emissions) {
                (false, false) => options.reestimate_row(&mut probs[first..], own),
                (true, true) => {}
                _ => refit_one_factor(arcs, &mut probs[first..], own, options),
            }
        }
        self.with_probs(&start, &probs)
    }
}

/// Re-estimates either the transitions or the emissions of one state's arcs.
fn refit_one_factor(arcs: &[Arc], probs: &mut [f64], counts: &[f64], options: &FitOptions) {
    let mut order: Vec<_> = (0..arcs.len()).collect();
    order.sort_by_key(|&arc| arcs[arc].to);
    let bundles: Vec<_> = order.chunk_by(|&a, &b| arcs[a].to == arcs[b].to).collect();
    let pick = |values: &[f64], bundle: &[usize]| {
        bundle.iter().map(|&arc| values[arc]).collect::<Vec<_>>()
    };
    let sums = |values: &[f64]| -> Vec<f64> {
        bundles.iter().map(|bundle| pick(values, bundle).iter().sum()).collect()
    };
    let (old_moves, mut moves) = (sums(probs), sums(probs));
    if !options.frozen.transitions {
        options.reestimate_row(&mut moves, &sums(counts));
    }
    for (index, bundle) in bundles.iter().enumerate() {
        let mut emissions = pick(probs, bundle);
        emissions.iter_mut().for_each(|prob| *prob /= old_moves[index]);
        if !options.frozen.emissions {
            options.reestimate_row(&mut emissions, &pick(counts, bundle));
        }
        bundle.iter().zip(emissions).for_each(|(&arc, prob)| probs[arc] = moves[index] * prob);
    }
}
