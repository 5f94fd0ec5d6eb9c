//! Two models side by side as one linear system.

use markov_core::hmm::{Discrete, Hmm};
use markov_core::{Alphabet, StateId, SymbolId};

use crate::Model;

/// Forward weights, by the states of both models.
pub(super) type Vector = Vec<(u32, f64)>;

pub(super) struct Pair {
    /// The symbols of both models, matched by name.
    pub(super) symbols: Alphabet<SymbolId>,
    /// Where the second model's states begin.
    pub(super) second: u32,
    pub(super) start: Vector,
    /// A step is a silent move and then an arc. That keeps state emissions factored, at the size
    /// of their two tables rather than of their product.
    moves: Vec<Vector>,
    arcs: Vec<Vec<(SymbolId, u32, f64)>>,
}

impl Pair {
    pub(super) fn new(first: &Model, second: &Model) -> Self {
        let (symbols, start, moves, arcs) = Default::default();
        let mut pair = Self { symbols, second: 0, start, moves, arcs };
        pair.add(first);
        pair.second = pair.states() as u32;
        pair.add(second);
        pair
    }

    pub(super) fn states(&self) -> usize {
        self.moves.len()
    }

    fn add(&mut self, model: &Model) {
        let base = self.states() as u32;
        let ids: Vec<_> = model.symbols().names().map(|name| self.symbols.intern(name)).collect();
        let shifted = |(state, prob): (StateId, f64)| (base + state.0, prob);
        let arc = |symbol: SymbolId, to: StateId, prob| (ids[symbol.index()], base + to.0, prob);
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
    /// For each symbol, the targets and weights of the arcs that can emit it next.
    terms: Vec<Vec<(u32, f64)>>,
    /// For each state, one more than its place in the vector being summed, or 0.
    places: Vec<u32>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(pair: &'a Pair) -> Self {
        Self { pair, terms: vec![Vec::new(); pair.symbols.len()], places: vec![0; pair.states()] }
    }

    /// The symbols that can follow `vector`, in order. Each must then go to [`Self::after`].
    pub(super) fn next_symbols(&mut self, vector: &Vector) -> Vec<SymbolId> {
        let moves = vector.iter().flat_map(|&(from, weight)| {
            self.pair.moves[from as usize].iter().map(move |&(to, step)| (to, weight * step))
        });
        let mut symbols = Vec::new();
        for (from, weight) in sum(moves, &mut self.places) {
            for &(symbol, to, arc) in &self.pair.arcs[from as usize] {
                let terms = &mut self.terms[symbol.index()];
                symbols.extend(terms.is_empty().then_some(symbol));
                terms.push((to, weight * arc));
            }
        }
        symbols.sort_unstable();
        symbols
    }

    pub(super) fn after(&mut self, symbol: SymbolId) -> Vector {
        sum(self.terms[symbol.index()].drain(..), &mut self.places)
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
