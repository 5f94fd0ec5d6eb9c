//! Two models side by side as one linear system.

use std::ops::Range;

use markov_core::hmm::{Discrete, Hmm};
use markov_core::lists::Lists;
use markov_core::{Alphabet, StateId, SymbolId, huge_pages};

use super::blocks::{Block, LANES, Vector, blocks_of};
use crate::Model;

/// The arcs that leave one state with one label.
#[derive(Clone)]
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
    moves: [Option<Lists<Block>>; 2],
    /// For each state, a run for each of its labels, which number both models' symbols.
    pub(super) runs: Lists<Run>,
    /// The arcs by label, so that a step reads one stretch of memory, and each block's source.
    pub(super) arcs: Vec<Block>,
    pub(super) sources: Vec<u32>,
    /// The blocks of each label.
    pub(super) stretches: Vec<Range<u32>>,
}

impl Pair {
    pub(super) fn new(first: &Model, second: &Model) -> Self {
        let symbols = first.symbols().names().chain(second.symbols().names()).collect();
        let mut pair = Self { symbols, ..Self::default() };
        pair.labels.resize(pair.symbols.len(), [None; 2]);
        let counts = [first, second].map(count_blocks);
        let blocks = counts.iter().flatten().map(|&count| count as usize).sum();
        pair.arcs = huge_pages::filled(Block::default(), blocks);
        pair.sources = huge_pages::filled(0, blocks);
        let states = first.states().len() + second.states().len();
        pair.runs = Lists::with_capacity(states + 2 * LANES, blocks);
        pair.add(first, 0, &counts[0]);
        pair.second = pair.blocks() as u32;
        pair.add(second, 1, &counts[1]);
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

    /// The silent moves from each lane of a block, if its model has any.
    #[inline(always)]
    pub(super) fn moves<'a>(&'a self, block: &Block) -> Option<impl Fn(usize) -> &'a [Block]> {
        let side = self.side(block);
        let (moves, first) = (self.moves[side].as_ref()?, block.state(0));
        let first = first - side * self.second as usize * LANES;
        Some(move |lane| moves.get(first + lane))
    }

    fn add(&mut self, model: &Model, side: usize, counts: &[u32]) {
        let (base, first_label) = (self.runs.len() as u32, self.names.len() as u32);
        self.names.resize(self.names.len() + model.symbols().len(), Vec::new());
        for (id, name) in self.symbols.iter() {
            let label = model.symbols().lookup(name).ok().map(|symbol| first_label + symbol.0);
            self.labels[id.index()][side] = label;
            label.into_iter().for_each(|label| self.names[label as usize].push(id));
        }
        let shifted = |(state, prob): (StateId, f64)| (base + state.0, prob);
        self.add_arcs(model, base, counts);
        let start = blocks_of(model.start().into_iter().map(shifted));
        if let Model::StateEmissions(tables) = model {
            let row = |state| blocks_of(tables.transitions().row(state).map(shifted));
            let size = model.states().ids().map(|state| row(state).count()).sum::<usize>();
            let mut moves = Lists::with_capacity(model.states().len() + 1, size + self.blocks());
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

    /// Sorts a model's arcs by symbol, given the blocks that each symbol takes.
    fn add_arcs(&mut self, model: &Model, base: u32, counts: &[u32]) {
        let first_label = self.stretches.len() as u32;
        let mut end = self.stretches.last().map_or(0, |stretch| stretch.end);
        // For each symbol, the blocks of the state in hand.
        let mut runs = Vec::with_capacity(counts.len());
        for count in counts {
            runs.push(end..end);
            self.stretches.push(end..end + count);
            end += count;
        }
        let mut emitted = Vec::new();
        for state in model.states().ids() {
            arcs_from(model, state, |symbol, to, prob| {
                let (run, to) = (&mut runs[symbol.index()], base + to.0);
                emitted.extend(Range::is_empty(run).then_some(symbol));
                if Range::is_empty(run) || !self.arcs[run.end as usize - 1].holds(to) {
                    self.arcs[run.end as usize] = Block::around(to);
                    self.sources[run.end as usize] = base + state.0;
                    run.end += 1;
                }
                self.arcs[run.end as usize - 1].add(to, prob);
            });
            self.runs.push(emitted.drain(..).map(|symbol| {
                let run = &mut runs[symbol.index()];
                let blocks = std::mem::replace(run, run.end..run.end);
                Run { label: first_label + symbol.0, blocks }
            }));
        }
    }
}

/// For each symbol, the blocks that its arcs take.
fn count_blocks(model: &Model) -> Vec<u32> {
    let mut counts = vec![(0, None); model.symbols().len()];
    for state in model.states().ids() {
        arcs_from(model, state, |symbol, to, _| {
            let (count, last) = &mut counts[symbol.index()];
            let block = Some((state, to.index() / LANES));
            *count += u32::from(std::mem::replace(last, block) != block);
        });
    }
    counts.into_iter().map(|(count, _)| count).collect()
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
