//! Two models side by side as one linear system.

use std::ops::Range;

use markov_core::hmm::{Discrete, Hmm};
use markov_core::lists::Lists;
use markov_core::{Alphabet, StateId, SymbolId, huge_pages};

use super::blocks::{Block, LANES, Vector, blocks_of};
use super::spans::{Rows, Span};
use crate::Model;

/// The arcs that leave one state with one label.
pub(super) struct Run {
    pub(super) label: u32,
    pub(super) blocks: Range<u32>,
}

#[derive(Default)]
pub(super) struct Pair {
    /// The names that either model lists.
    pub(super) symbols: Alphabet<SymbolId>,
    /// For each name, the label that it has in each model.
    pub(super) labels: Vec<[Option<u32>; 2]>,
    /// For each label, the names that have it: several under `unknown` or `lowercase`.
    pub(super) names: Vec<Vec<SymbolId>>,
    /// The states of both models, without the gap that lets the second begin with a block.
    pub(super) states: usize,
    /// The first block of the second model.
    second: u32,
    pub(super) start: Vector,
    /// Where states emit, a step is a silent move and then an arc that stays. That keeps the model
    /// at the size of its two tables rather than of their product.
    moves: [Option<Rows>; 2],
    /// For each state, a run for each of its labels, which number both models' symbols.
    pub(super) runs: Lists<Run>,
    /// The arcs by label, so that a step reads one stretch of memory, and each block's source.
    pub(super) arcs: Vec<Span>,
    pub(super) sources: Vec<u32>,
    /// The table of those spans.
    pub(super) probs: Vec<f64>,
    /// The blocks of each label.
    pub(super) stretches: Vec<Range<u32>>,
}

impl Pair {
    pub(super) fn new(first: &Model, second: &Model) -> Self {
        let symbols = first.symbols().names().chain(second.symbols().names()).collect();
        let mut pair = Self { symbols, ..Self::default() };
        pair.labels.resize(pair.symbols.len(), [None; 2]);
        let (mut tails, mut blocks, mut probs) = ([first, second].map(measure), 0, LANES);
        // Each label's room begins where that of the last ends.
        for tail in tails.iter_mut().flatten() {
            let start = Tail { blocks, probs, last: None };
            (blocks, probs) = (blocks + tail.blocks, probs + tail.probs);
            pair.stretches.push(start.blocks..blocks);
            *tail = start;
        }
        let blocks = blocks as usize;
        pair.arcs = huge_pages::filled(Span::default(), blocks);
        pair.sources = huge_pages::filled(0, blocks);
        pair.probs = huge_pages::filled(0.0, probs + LANES);
        let states = first.states().len() + second.states().len();
        pair.runs = Lists::with_capacity(states + 2 * LANES, blocks);
        pair.add(first, 0, &mut tails[0]);
        pair.second = pair.blocks() as u32;
        pair.add(second, 1, &mut tails[1]);
        pair
    }

    /// The blocks that the states of both models fill.
    pub(super) fn blocks(&self) -> usize {
        self.runs.len() / LANES
    }

    /// Which of the models a block belongs to.
    #[inline(always)]
    pub(super) fn side(&self, block: &Block) -> usize {
        usize::from(block.index >= self.second)
    }

    /// The silent moves of a block's model, if it has any, and the row of the block's first state.
    #[inline(always)]
    pub(super) fn moves(&self, block: &Block) -> Option<(&Rows, usize)> {
        let side = self.side(block);
        Some((self.moves[side].as_ref()?, block.state(0) - side * self.second as usize * LANES))
    }

    fn add(&mut self, model: &Model, side: usize, tails: &mut [Tail]) {
        let (base, first_label) = (self.runs.len() as u32, self.names.len() as u32);
        self.names.resize(self.names.len() + model.symbols().len(), Vec::new());
        for (id, name) in self.symbols.iter() {
            let label = model.symbols().lookup(name).ok().map(|symbol| first_label + symbol.0);
            self.labels[id.index()][side] = label;
            label.into_iter().for_each(|label| self.names[label as usize].push(id));
        }
        let shifted = |(state, prob): (StateId, f64)| (base + state.0, prob);
        self.add_arcs(model, base, first_label, tails);
        let start = blocks_of(model.start().into_iter().map(shifted));
        if let Model::StateEmissions(tables) = model {
            let row = |state| blocks_of(tables.transitions().row(state).map(shifted));
            let mut moves = Rows::with_capacity(model.states().len() + 1);
            model.states().ids().for_each(|state| moves.push(row(state)));
            moves.push(start);
            self.moves[side] = Some(moves);
            self.start.extend(blocks_of([(self.runs.len() as u32, 1.0)].into_iter()));
            self.runs.push([]);
        } else {
            self.start.extend(start);
        }
        self.states += self.runs.len() - base as usize;
        while !self.runs.len().is_multiple_of(LANES) {
            self.runs.push([]);
        }
    }

    /// Puts each of a model's arcs at the tail of its symbol.
    fn add_arcs(&mut self, model: &Model, base: u32, first_label: u32, tails: &mut [Tail]) {
        // The symbols of the state in hand, each with its first block.
        let mut emitted = Vec::new();
        for state in model.states().ids() {
            arcs_from(model, state, |symbol, to, prob| {
                let (tail, lane) = (&mut tails[symbol.index()], to.index() % LANES);
                if tail.last.is_none_or(|(from, _)| from != state) {
                    emitted.push((symbol, tail.blocks));
                }
                tail.pass(state, to);
                let block = tail.blocks as usize - 1;
                let (index, present) = ((base + to.0) / LANES as u32, self.arcs[block].present);
                self.arcs[block] =
                    Span { index, present: present | 1 << lane, start: tail.probs - 1 - lane };
                (self.sources[block], self.probs[tail.probs - 1]) = (base + state.0, prob);
            });
            self.runs.push(emitted.drain(..).map(|(symbol, first)| Run {
                label: first_label + symbol.0,
                blocks: first..tails[symbol.index()].blocks,
            }));
        }
    }
}

/// Where the arcs of one symbol end so far.
#[derive(Clone, Default)]
struct Tail {
    blocks: u32,
    probs: usize,
    /// The last arc's source and target.
    last: Option<(StateId, usize)>,
}

impl Tail {
    /// Moves on past one more arc, which joins the last block if it lies further on in it.
    #[inline]
    fn pass(&mut self, from: StateId, to: StateId) {
        let to = to.index();
        match self.last.replace((from, to)) {
            Some((source, last)) if source == from && last < to && last / LANES == to / LANES => {
                self.probs += to - last;
            }
            _ => (self.blocks, self.probs) = (self.blocks + 1, self.probs + 1),
        }
    }
}

/// For each symbol, the room that its arcs take.
fn measure(model: &Model) -> Vec<Tail> {
    let mut tails = vec![Tail::default(); model.symbols().len()];
    for state in model.states().ids() {
        arcs_from(model, state, |symbol, to, _| tails[symbol.index()].pass(state, to));
    }
    tails
}

/// What follows the silent move, if there is one.
fn arcs_from(model: &Model, state: StateId, mut visit: impl FnMut(SymbolId, StateId, f64)) {
    match model {
        Model::StateEmissions(tables) => {
            let row = tables.emissions().row(state.index());
            row.for_each(|(symbol, prob)| visit(symbol, state, prob));
        }
        _ => model.successors(Some(&[(state, 1.0)]), visit),
    }
}
