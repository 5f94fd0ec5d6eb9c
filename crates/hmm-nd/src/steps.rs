//! The arcs regrouped for inference: one sparse matrix for each thing that a position can hold.

use markov_core::SymbolId;
use markov_core::trellis::{Trellis, Underflow};

use crate::Nondeterministic;

/// An entry of a matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) prob: f64,
    score: f64,
}

/// The matrices of the symbols, then that of a missing symbol, then the start row.
#[derive(Clone, Debug)]
pub(crate) struct Steps {
    /// Each matrix in order of target and source.
    pub(crate) links: Vec<Link>,
    bounds: Vec<usize>,
    states: usize,
    least: f64,
}

impl Steps {
    pub(crate) fn new(model: &Nondeterministic) -> Self {
        let gap = model.symbols().len();
        let mut matrices = vec![Vec::new(); gap + 2];
        let link = |from, to, prob: f64| Link { from, to, prob, score: prob.ln() };
        for from in model.states().ids() {
            for arc in model.arcs_from(from) {
                matrices[arc.symbol.index()].push(link(from.0, arc.to.0, arc.prob));
            }
            let moves = model.transitions_from(from).into_iter();
            matrices[gap].extend(moves.map(|step| link(from.0, step.to.0, step.prob)));
        }
        matrices[gap + 1].extend(model.start().iter().map(|&(to, prob)| link(0, to.0, prob)));
        let (mut links, mut bounds) = (Vec::new(), vec![0]);
        for mut matrix in matrices {
            matrix.sort_by_key(|link| link.to);
            links.append(&mut matrix);
            bounds.push(links.len());
        }
        let least = links.iter().map(|link| link.prob).fold(1.0, f64::min);
        Self { links, bounds, states: model.states().len(), least }
    }

    /// The place in `links` of a symbol's matrix, or with `None` of the start row.
    #[inline(always)]
    pub(crate) fn range(&self, symbol: Option<SymbolId>) -> std::ops::Range<usize> {
        let gap = self.bounds.len() - 3;
        let matrix = symbol.map_or(gap + 1, |symbol| symbol.index().min(gap));
        self.bounds[matrix]..self.bounds[matrix + 1]
    }

    /// The place in `links` of an entry that must exist.
    pub(crate) fn find(&self, symbol: Option<SymbolId>, from: u32, to: u32) -> usize {
        let range = self.range(symbol);
        range.start + self.links[range].partition_point(|link| (link.to, link.from) < (to, from))
    }
}

/// The trellis of one string.
pub(crate) struct Walk<'a> {
    pub(crate) steps: &'a Steps,
    pub(crate) symbols: &'a [SymbolId],
}

impl Walk<'_> {
    #[inline(always)]
    pub(crate) fn range(&self, column: usize) -> std::ops::Range<usize> {
        self.steps.range(column.checked_sub(1).map(|position| self.symbols[position]))
    }

    #[inline(always)]
    fn links(&self, column: usize) -> &[Link] {
        &self.steps.links[self.range(column)]
    }
}

impl Trellis for Walk<'_> {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.symbols.len() + 1
    }

    #[inline(always)]
    fn width(&self, _column: usize) -> usize {
        self.steps.states
    }

    #[inline(always)]
    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        for link in self.links(column) {
            visit(link.from as usize, link.to as usize, link.score);
        }
    }

    #[inline(always)]
    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        let links = self.links(column);
        let first = links.partition_point(|link| (link.to as usize) < to);
        for link in links[first..].iter().take_while(|link| link.to as usize == to) {
            visit(link.from as usize, link.score);
        }
    }

    #[inline(always)]
    fn weights(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) -> f64 {
        for link in self.links(column) {
            visit(link.from as usize, link.to as usize, link.prob);
        }
        0.0
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        Underflow::LeastWeight(self.steps.least)
    }
}
