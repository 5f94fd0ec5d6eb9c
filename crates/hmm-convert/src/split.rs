//! From arcs to states that emit.

use std::collections::BTreeSet;

use foldhash::HashMap;
use hmm_nd::{Nondeterministic, Transition};
use hmm_se::{Categorical, StateHmm, Transitions};
use markov_core::handwritten::Row;
use markov_core::{Alphabet, StateId, SymbolId};

use crate::ConvertError;
use crate::arcs::unused;

/// A model whose states emit what the arcs into them emitted.
///
/// A state that is entered with different emissions is split into copies, in whichever way gives
/// fewer: by symbol, named `state/symbol`, or by source, named `source>state`. A state that no arc
/// enters is dropped, and paths that differ only in their start state merge.
#[derive(Clone, Debug)]
pub struct Split {
    /// The new model.
    pub model: StateHmm<Categorical>,
    /// For each of its states, the old state of which it is a copy.
    pub origins: Vec<StateId>,
}

/// The new states so far, and the ways into them from each old state.
struct Copies<'a> {
    old: &'a Nondeterministic,
    names: Alphabet<StateId>,
    origins: Vec<StateId>,
    emissions: Vec<Row<SymbolId>>,
    rows: Vec<Row<StateId>>,
}

impl Split {
    /// Splits the states of `model`.
    ///
    /// # Errors
    ///
    /// The result would hold more than `budget` probabilities.
    pub fn new(model: &Nondeterministic, budget: usize) -> Result<Self, ConvertError> {
        let mut arrivals = vec![Vec::new(); model.states().len()];
        for from in model.states().ids() {
            for transition in model.transitions_from(from) {
                arrivals[transition.to.index()].push((from, transition));
            }
        }
        let (names, origins, emissions) = Default::default();
        let rows = vec![Row::new(); arrivals.len()];
        let mut copies = Copies { old: model, names, origins, emissions, rows };
        model
            .states()
            .ids()
            .zip(arrivals)
            .for_each(|(state, arrivals)| copies.split(state, arrivals));

        let Copies { names, origins, emissions, rows, .. } = copies;
        let sizes =
            origins.iter().zip(&emissions).map(|(old, row)| rows[old.index()].len() + row.len());
        ConvertError::budget(sizes.sum(), budget)?;
        let mut start = vec![0.0; names.len()];
        for &(state, prob) in model.start() {
            rows[state.index()].iter().for_each(|&(to, step)| start[to.index()] += prob * step);
        }
        let start = names.ids().zip(start).filter(|&(_, prob)| prob > 0.0).collect();
        let rows = origins.iter().map(|old| rows[old.index()].clone()).collect();
        let transitions = Transitions::from_rows(names, start, rows)?;
        let emissions = Categorical::from_rows(model.symbols().clone(), emissions)?;
        Ok(Self { model: StateHmm::new(transitions, emissions)?, origins })
    }
}

impl Copies<'_> {
    fn split(&mut self, state: StateId, arrivals: Vec<(StateId, Transition)>) {
        let (old, first) = (self.old, self.names.len());
        let name = old.states().name(state);
        // Sources whose emissions agree share a copy.
        let mut classes = HashMap::default();
        let class = |(_, transition): &(_, Transition)| {
            let next = classes.len();
            *classes.entry(rounded(&transition.emissions)).or_insert(next)
        };
        let class_of: Vec<_> = arrivals.iter().map(class).collect();
        let symbols = (classes.len() > 1).then(|| few_symbols(&arrivals, classes.len())).flatten();
        let copy = |index: usize| StateId((first + index) as u32);

        if let Some(symbols) = symbols {
            for &symbol in &symbols {
                let name = format!("{name}/{}", old.symbols().name(symbol));
                self.add(state, Some(name), vec![(symbol, 1.0)]);
            }
            for (from, Transition { prob, emissions, .. }) in arrivals {
                let place = |symbol| copy(symbols.partition_point(|&other| other < symbol));
                let steps = emissions.iter().map(|&(symbol, share)| (place(symbol), prob * share));
                self.rows[from.index()].extend(steps);
            }
        } else {
            for ((from, transition), class) in arrivals.into_iter().zip(class_of) {
                if copy(class).index() == self.names.len() {
                    let name =
                        (classes.len() > 1).then(|| format!("{}>{name}", old.states().name(from)));
                    self.add(state, name, transition.emissions);
                }
                self.rows[from.index()].push((copy(class), transition.prob));
            }
        }
    }

    /// A copy with no name of its own is the only one, and keeps the old name.
    fn add(&mut self, origin: StateId, name: Option<String>, emissions: Row<SymbolId>) {
        let name = name.map(|name| unused(name, [self.old.states(), &self.names]));
        self.names.intern(name.as_deref().unwrap_or(self.old.states().name(origin)));
        self.origins.push(origin);
        self.emissions.push(emissions);
    }
}

/// The symbols that the transitions emit, in order, unless they are more than `most`.
fn few_symbols(arrivals: &[(StateId, Transition)], most: usize) -> Option<Vec<SymbolId>> {
    let mut symbols = BTreeSet::new();
    for &(symbol, _) in arrivals.iter().flat_map(|(_, transition)| &transition.emissions) {
        if symbols.insert(symbol) && symbols.len() > most {
            return None;
        }
    }
    Some(symbols.into_iter().collect())
}

/// A row without its last bits, in which products and quotients of the same numbers differ.
fn rounded(row: &Row<SymbolId>) -> Vec<(SymbolId, u64)> {
    row.iter().map(|&(symbol, prob)| (symbol, (prob.to_bits() + (1 << 11)) >> 12)).collect()
}
