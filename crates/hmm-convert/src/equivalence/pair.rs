//! Two models side by side as one linear system.

use markov_core::hmm::{Discrete, Hmm};
use markov_core::{Alphabet, StateId, SymbolId};

use crate::Model;

/// Forward weights, by the states of both models.
pub(super) type Vector = Vec<(u32, f64)>;

pub(super) struct Pair {
    /// The names that either model lists.
    pub(super) symbols: Alphabet<SymbolId>,
    /// For each name, the label that it has in each model.
    labels: Vec<[Option<u32>; 2]>,
    /// For each label, the names that have it: several under `unknown` or `lowercase`.
    names: Vec<Vec<SymbolId>>,
    /// Where the second model's states begin.
    pub(super) second: u32,
    pub(super) start: Vector,
    /// A step is a silent move and then an arc. That keeps state emissions factored, at the size
    /// of their two tables rather than of their product.
    moves: Vec<Vector>,
    /// An arc is a label, a target and a probability. Labels number both models' symbols in turn.
    arcs: Vec<Vec<(u32, u32, f64)>>,
}

impl Pair {
    pub(super) fn new(first: &Model, second: &Model) -> Self {
        let symbols = first.symbols().names().chain(second.symbols().names()).collect();
        let (labels, names, start, moves, arcs) = Default::default();
        let mut pair = Self { symbols, labels, names, second: 0, start, moves, arcs };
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
        let arc = |symbol: SymbolId, to: StateId, prob| (first_label + symbol.0, base + to.0, prob);
        if let Model::StateEmissions(tables) = model {
            for state in model.states().ids() {
                self.moves.push(tables.transitions().row(state).map(shifted).collect());
                let row = tables.emissions().row(state.index());
                self.arcs.push(row.map(|(symbol, prob)| arc(symbol, state, prob)).collect());
            }
            self.start.push((self.states() as u32, 1.0));
            self.moves.push(model.start().into_iter().map(shifted).collect());
            self.arcs.push(Vec::new());
        } else {
            self.start.extend(model.start().into_iter().map(shifted));
            for state in model.states().ids() {
                let (stay, mut arcs) = ((state, 1.0), Vec::new());
                model
                    .successors(Some(&[stay]), |symbol, to, prob| arcs.push(arc(symbol, to, prob)));
                self.moves.push(vec![shifted(stay)]);
                self.arcs.push(arcs);
            }
        }
    }
}

/// Storage for stepping a [`Pair`].
pub(super) struct Stepper<'a> {
    pair: &'a Pair,
    /// For each label, the targets and weights of the arcs that can emit it next.
    terms: Vec<Vec<(u32, f64)>>,
    /// The labels that have terms.
    used: Vec<u32>,
    /// For each state, one more than its place in the vector being summed, or 0.
    places: Vec<u32>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(pair: &'a Pair) -> Self {
        let (terms, places) = (vec![Vec::new(); pair.names.len()], vec![0; pair.states()]);
        Self { pair, terms, used: Vec::new(), places }
    }

    /// The symbols that can follow `vector`, in order, for [`Self::after`].
    pub(super) fn next_symbols(&mut self, vector: &Vector) -> Vec<SymbolId> {
        let moves = vector.iter().flat_map(|&(from, weight)| {
            self.pair.moves[from as usize].iter().map(move |&(to, step)| (to, weight * step))
        });
        self.used.drain(..).for_each(|label| self.terms[label as usize].clear());
        for (from, weight) in sum(moves, &mut self.places) {
            for &(label, to, arc) in &self.pair.arcs[from as usize] {
                let terms = &mut self.terms[label as usize];
                self.used.extend(terms.is_empty().then_some(label));
                terms.push((to, weight * arc));
            }
        }
        let names = self.used.iter().flat_map(|&label| &self.pair.names[label as usize]);
        let mut symbols: Vec<_> = names.copied().collect();
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    pub(super) fn after(&mut self, symbol: SymbolId) -> Vector {
        let labels = self.pair.labels[symbol.index()].into_iter().flatten();
        sum(labels.flat_map(|label| &self.terms[label as usize]).copied(), &mut self.places)
    }
}

fn sum(terms: impl Iterator<Item = (u32, f64)>, places: &mut [u32]) -> Vector {
    let mut vector = Vector::new();
    terms.for_each(|(state, weight)| {
        let place = &mut places[state as usize];
        if *place == 0 {
            vector.push((state, 0.0));
            *place = vector.len() as u32;
        }
        vector[*place as usize - 1].1 += weight;
    });
    vector.iter().for_each(|&(state, _)| places[state as usize] = 0);
    vector
}
