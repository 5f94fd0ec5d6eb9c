//! Two models side by side as one linear system.

use std::ops::Range;

use markov_core::hmm::{Discrete, Hmm};
use markov_core::lists::Lists;
use markov_core::{Alphabet, StateId, SymbolId};

use crate::Model;

/// Forward weights, by the states of both models.
pub(super) type Vector = Vec<(u32, f64)>;

/// The arcs that leave one state with one label.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) label: u32,
    pub(super) arcs: Range<usize>,
    /// The first target, if the others follow it in a row, as in a dense model.
    pub(super) first: Option<u32>,
}

#[derive(Default)]
pub(super) struct Pair {
    /// The names that either model lists.
    pub(super) symbols: Alphabet<SymbolId>,
    /// For each name, the label that it has in each model.
    pub(super) labels: Vec<[Option<u32>; 2]>,
    /// For each label, the names that have it: several under `unknown` or `lowercase`.
    pub(super) names: Vec<Vec<SymbolId>>,
    /// Where the second model's states begin.
    pub(super) second: u32,
    pub(super) start: Vector,
    /// A step is a silent move and then an arc. That keeps state emissions factored, at the size
    /// of their two tables rather than of their product.
    pub(super) moves: Lists<(u32, f64)>,
    /// For each state, a run for each of its labels, which number both models' symbols.
    pub(super) runs: Lists<Run>,
    /// The arcs by label, so that a step reads one stretch of memory.
    pub(super) targets: Vec<u32>,
    pub(super) probs: Vec<f64>,
}

impl Pair {
    pub(super) fn new(first: &Model, second: &Model) -> Self {
        let symbols = first.symbols().names().chain(second.symbols().names()).collect();
        let mut pair = Self { symbols, ..Self::default() };
        pair.labels.resize(pair.symbols.len(), [None; 2]);
        pair.add(first, 0);
        pair.second = pair.states() as u32;
        pair.add(second, 1);
        pair
    }

    pub(super) fn states(&self) -> usize {
        self.moves.len()
    }

    fn add(&mut self, model: &Model, side: usize) {
        let (base, first_label) = (self.states() as u32, self.names.len() as u32);
        self.names.resize(self.names.len() + model.symbols().len(), Vec::new());
        for (id, name) in self.symbols.iter() {
            let label = model.symbols().lookup(name).ok().map(|symbol| first_label + symbol.0);
            self.labels[id.index()][side] = label;
            label.into_iter().for_each(|label| self.names[label as usize].push(id));
        }
        let shifted = |(state, prob): (StateId, f64)| (base + state.0, prob);
        self.add_arcs(model, base, first_label);
        let (states, start) = (model.states().ids(), model.start().into_iter().map(shifted));
        if let Model::StateEmissions(tables) = model {
            states.for_each(|state| self.moves.push(tables.transitions().row(state).map(shifted)));
            self.start.push((self.states() as u32, 1.0));
            self.moves.push(start);
            self.runs.push([]);
        } else {
            states.for_each(|state| self.moves.push([shifted((state, 1.0))]));
            self.start.extend(start);
        }
    }

    /// Sorts a model's arcs by symbol, by counting them first.
    fn add_arcs(&mut self, model: &Model, base: u32, first_label: u32) {
        let (mut places, mut end) = (vec![0; model.symbols().len()], self.targets.len());
        for state in model.states().ids() {
            arcs_from(model, state, |symbol, _, _| places[symbol.index()] += 1);
        }
        places.iter_mut().for_each(|place| (*place, end) = (end, end + *place));
        self.targets.resize(end, 0);
        self.probs.resize(end, 0.0);
        let (mut starts, mut emitted) = (places.clone(), Vec::new());
        for state in model.states().ids() {
            arcs_from(model, state, |symbol, to, prob| {
                let place = &mut places[symbol.index()];
                emitted.extend((*place == starts[symbol.index()]).then_some(symbol));
                (self.targets[*place], self.probs[*place]) = (base + to.0, prob);
                *place += 1;
            });
            self.runs.push(emitted.drain(..).map(|symbol| {
                let end = places[symbol.index()];
                let arcs = std::mem::replace(&mut starts[symbol.index()], end)..end;
                let targets = &self.targets[arcs.clone()];
                let first = targets.is_sorted_by(|a, b| a + 1 == *b).then_some(targets[0]);
                Run { label: first_label + symbol.0, arcs, first }
            }));
        }
    }
}

/// What follows the silent move: where states emit, an arc that stays.
fn arcs_from(model: &Model, state: StateId, mut visit: impl FnMut(SymbolId, StateId, f64)) {
    match model {
        Model::StateEmissions(tables) => {
            let row = tables.emissions().row(state.index());
            row.for_each(|(symbol, prob)| visit(symbol, state, prob));
        }
        _ => model.successors(Some(&[(state, 1.0)]), visit),
    }
}
