//! Transitions that emit symbols are arcs that emit, and run as such: a matrix for each symbol.

use markov_core::SymbolId;
use markov_core::hmm::{ArcMatrices, Uses};
use markov_core::trellis::Entry;

use crate::error::sparse_row;
use crate::{Categorical, Emissions, Estimable, SeparateHmm, Transitions};

impl<E: Emissions, const ON_TRANSITIONS: bool> SeparateHmm<E, ON_TRANSITIONS> {
    /// The matrices, their emissions, and the observations as symbols, if the model has any.
    #[inline]
    pub(crate) fn as_arcs<'a>(
        &'a self,
        observations: &'a [E::Observation],
    ) -> Option<(&'a ArcMatrices, &'a Categorical, &'a [SymbolId])> {
        let categorical = self.emissions.as_categorical(observations);
        let (emissions, symbols) = categorical.filter(|_| ON_TRANSITIONS)?;
        Some((self.matrices.get(|| multiply_out(&self.transitions, emissions)), emissions, symbols))
    }
}

fn multiply_out(transitions: &Transitions, emissions: &Categorical) -> ArcMatrices {
    let mut by_symbol = vec![Vec::new(); emissions.symbols().len()];
    for (emitter, arc) in transitions.matrix.arcs().iter().enumerate() {
        for (symbol, prob) in emissions.row(emitter) {
            // The product may underflow where the sum of logarithms does not.
            let (weight, score) = (arc.weight * prob, arc.score + prob.ln());
            by_symbol[symbol.index()].push(Entry { weight, score, ..*arc });
        }
    }
    let (states, start) = (transitions.states().len(), sparse_row(transitions.start()));
    ArcMatrices::new(states, start, by_symbol, transitions.matrix.clone())
}

/// The matrices' counts, laid out as those of the transitions and then those of the emissions.
pub(crate) fn factor_counts(
    matrices: &ArcMatrices,
    counts: &[f64],
    transitions: &Transitions,
    emissions: &Categorical,
) -> Vec<f64> {
    let Uses { start, mut by_symbol, gaps } = matrices.uses(counts);
    let mut factored = vec![0.0; transitions.count_len() + emissions.count_len()];
    let (chain, emitted) = factored.split_at_mut(transitions.count_len());
    let [starts, moves, _] = transitions.split_counts(chain);
    starts[..start.len()].copy_from_slice(start);
    moves.copy_from_slice(&gaps);
    for (emitter, moved) in moves.iter_mut().enumerate() {
        for (symbol, _) in emissions.row(emitter) {
            let count = by_symbol[symbol.index()].next().unwrap_or_default();
            emitted[emissions.slot(emitter, symbol)] = count;
            *moved += count;
        }
    }
    factored
}
