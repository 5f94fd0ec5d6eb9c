//! The likeliest strings, by best-first search over prefixes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{END, Hmm, HmmError, MAX_RANKED};
use crate::handwritten::Symbols;
use crate::{LogProb, StateId, SymbolId};

/// The most numbers that a search keeps. The problem is NP-hard, so some searches must be refused.
const MAX_SEARCH: usize = 1 << 24;

/// Bounds closer than this count as tied, so that rounding does not make the search breadth-first.
const RESOLUTION: f64 = 1e-11;

/// A string and its probability, summed over all paths.
#[derive(Clone, Debug, PartialEq)]
pub struct LikelyString {
    /// The symbols.
    pub symbols: Vec<SymbolId>,
    /// Its probability; for a string shorter than was asked, that of also ending there.
    pub log_prob: LogProb,
}

/// A model that emits symbols from an alphabet.
pub trait Discrete: Hmm<Observation = SymbolId> {
    /// The alphabet.
    fn symbols(&self) -> &Symbols;

    /// Whether nothing leaves `state`, so that a sequence ends there.
    fn is_end(&self, state: StateId) -> bool;

    /// Calls `visit(symbol, to, weight)` for the ways to emit one more symbol from weighted
    /// states, or with `None` to emit the first. A pair may come in parts, which add up.
    fn successors(
        &self,
        from: Option<&[(StateId, f64)]>,
        visit: impl FnMut(SymbolId, StateId, f64),
    );

    /// The `k` likeliest strings of `length` symbols, best first. Strings that end sooner, with
    /// [`END`] or in a state with no way out, are among them, so all together sum to 1.
    ///
    /// # Errors
    ///
    /// The search would take too much memory.
    fn likeliest(&self, length: usize, k: usize) -> Result<Vec<LikelyString>, HmmError> {
        HmmError::limit("the number of strings", k, MAX_RANKED)?;
        let mut search = Search::new(self, length);
        let mut found = Vec::new();
        while let Some((_, _, Reverse(index))) = search.open.pop().filter(|_| found.len() < k) {
            if search.prefixes[index].is_whole {
                found.push(search.string(index));
            } else {
                search.extend(index);
            }
            HmmError::limit("the size of the search for strings", search.size, MAX_SEARCH)?;
        }
        Ok(found)
    }
}

struct Prefix {
    /// The prefix that this one extends, and by which symbol, unless it only ends there.
    parent: usize,
    symbol: Option<SymbolId>,
    length: usize,
    log_prob: LogProb,
    is_whole: bool,
    belief: Vec<(StateId, f64)>,
}

struct Search<'m, M> {
    model: &'m M,
    length: usize,
    end: Option<SymbolId>,
    /// By symbols left and state, a bound on the probability of any one way to finish. The last
    /// row also serves for more symbols, since more can only make a string less likely.
    bounds: Vec<Vec<LogProb>>,
    prefixes: Vec<Prefix>,
    /// Prefixes by bound, then the longest first, then in the order of their symbols.
    open: BinaryHeap<(i64, usize, Reverse<usize>)>,
    size: usize,
}

impl<'m, M: Discrete> Search<'m, M> {
    fn new(model: &'m M, length: usize) -> Self {
        let (end, bounds) =
            (model.symbols().id(END), vec![vec![LogProb::CERTAIN; model.states().len()]]);
        let (prefixes, open) = Default::default();
        let mut search = Self { model, length, end, bounds, prefixes, open, size: 0 };
        while search.bounds.len() < length && search.size < MAX_SEARCH / 2 {
            let row: Vec<_> = model.states().ids().map(|state| search.next_bound(state)).collect();
            search.size += row.len() + 8;
            if search.bounds.last() == Some(&row) {
                break;
            }
            search.bounds.push(row);
        }
        search.size = 0;
        search.offer(0, None, 0, LogProb::CERTAIN, Vec::new());
        search
    }

    /// As if each state could choose its own best next symbol.
    fn next_bound(&self, state: StateId) -> LogProb {
        if self.model.is_end(state) {
            return LogProb::CERTAIN;
        }
        let (arcs, left) = (self.arcs(Some(&[(state, 1.0)])), self.bounds.len() - 1);
        let by_symbol = arcs.chunk_by(|a, b| a.0 == b.0).map(|arcs| {
            let left = if Some(arcs[0].0) == self.end { 0 } else { left };
            self.bound(arcs.iter().map(|&(_, to, weight)| (to, weight)), left).ln()
        });
        LogProb::from_ln(by_symbol.fold(f64::NEG_INFINITY, f64::max))
    }

    fn bound(&self, belief: impl Iterator<Item = (StateId, f64)>, left: usize) -> LogProb {
        let bounds = &self.bounds[left.min(self.bounds.len() - 1)];
        let terms = belief.map(|(state, share)| LogProb::from_prob(share) * bounds[state.index()]);
        terms.fold(LogProb::IMPOSSIBLE, LogProb::plus)
    }

    /// The successors by symbol and state, each pair once.
    fn arcs(&self, from: Option<&[(StateId, f64)]>) -> Vec<(SymbolId, StateId, f64)> {
        let states = self.model.states().len();
        let (pairs, cell) =
            (states * self.model.symbols().len(), |symbol: SymbolId, to: StateId| {
                symbol.index() * states + to.index()
            });
        // Once there are so many parts, a table of all pairs costs less than sorting them.
        let (mut arcs, mut table) = (Vec::new(), Vec::new());
        self.model.successors(from, |symbol, to, weight| {
            if let Some(sum) = table.get_mut(cell(symbol, to)) {
                return *sum += weight;
            }
            arcs.extend((weight > 0.0).then_some((symbol, to, weight)));
            if arcs.len() > pairs / 4 {
                table.resize(pairs, 0.0);
                arcs.drain(..).for_each(|(symbol, to, weight)| table[cell(symbol, to)] += weight);
            }
        });
        for (row, symbol) in table.chunks(states).zip((0..).map(SymbolId)) {
            let sums = row.iter().zip((0..).map(StateId)).filter(|(sum, _)| **sum > 0.0);
            arcs.extend(sums.map(|(&sum, to)| (symbol, to, sum)));
        }
        arcs.sort_by_key(|&(symbol, to, _)| (symbol, to));
        arcs.dedup_by(|part, whole| {
            let same = (part.0, part.1) == (whole.0, whole.1);
            whole.2 += if same { part.2 } else { 0.0 };
            same
        });
        arcs
    }

    fn extend(&mut self, parent: usize) {
        let belief = std::mem::take(&mut self.prefixes[parent].belief);
        let Prefix { length, log_prob, .. } = self.prefixes[parent];
        self.size -= belief.len();
        let arcs = self.arcs((length > 0).then_some(&belief));
        let ended = if length > 0 {
            belief.iter().filter(|end| self.model.is_end(end.0)).map(|end| end.1).sum()
        } else {
            // Where arcs emit, a start state may have no way out.
            Some(1.0 - arcs.iter().map(|arc| arc.2).sum::<f64>())
                .filter(|&rest| rest > 1e-9)
                .unwrap_or(0.0)
        };
        if ended > 0.0 {
            self.offer(parent, None, length, log_prob * LogProb::from_prob(ended), Vec::new());
        }
        for arcs in arcs.chunk_by(|a, b| a.0 == b.0) {
            let sum: f64 = arcs.iter().map(|arc| arc.2).sum();
            let belief = arcs.iter().map(|&(_, to, weight)| (to, weight / sum)).collect();
            let log_prob = log_prob * LogProb::from_prob(sum);
            self.offer(parent, Some(arcs[0].0), length + 1, log_prob, belief);
        }
    }

    fn offer(
        &mut self,
        parent: usize,
        symbol: Option<SymbolId>,
        length: usize,
        log_prob: LogProb,
        mut belief: Vec<(StateId, f64)>,
    ) {
        let index = self.prefixes.len();
        let has_ended = index > 0 && (symbol.is_none() || symbol == self.end);
        let is_whole = has_ended || length == self.length;
        let mut bound = log_prob;
        if is_whole {
            belief = Vec::new();
        } else {
            bound = bound * self.bound(belief.iter().copied(), self.length - length);
        }
        self.size += belief.len() + 4;
        self.open.push(((bound.ln() / RESOLUTION).round() as i64, length, Reverse(index)));
        self.prefixes.push(Prefix { parent, symbol, length, log_prob, is_whole, belief });
    }

    fn string(&mut self, index: usize) -> LikelyString {
        let parent = |&at: &usize| (at > 0).then(|| self.prefixes[at].parent);
        let lineage = std::iter::successors(Some(index), parent);
        let mut symbols: Vec<_> = lineage.filter_map(|at| self.prefixes[at].symbol).collect();
        symbols.reverse();
        self.size += symbols.len() / 4;
        LikelyString { symbols, log_prob: self.prefixes[index].log_prob }
    }
}
