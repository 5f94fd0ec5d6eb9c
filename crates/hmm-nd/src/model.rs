//! The model and its checks.

use markov_core::handwritten::{Row, Symbols};
use markov_core::hmm::ArcMatrices;
use markov_core::lists::bounds_of;
use markov_core::trellis::Derived;
use markov_core::{Alphabet, Normalization, StateId, SymbolId, normalize_by};
use nalgebra::DMatrix;

use crate::ModelError;

/// In the state `from`, the model emits `symbol` and moves to `to` with probability `prob`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arc {
    /// The state that the arc leaves.
    pub from: StateId,
    /// The symbol that it emits.
    pub symbol: SymbolId,
    /// The state that it enters.
    pub to: StateId,
    /// P(symbol, to | from).
    pub prob: f64,
}

/// All the arcs from one state to another, as a move and then a choice of symbol.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    /// The state that the arcs enter.
    pub to: StateId,
    /// a(i,j): the sum of their probabilities.
    pub prob: f64,
    /// b(i,j,k): each one's symbol and share of that sum.
    pub emissions: Row<SymbolId>,
}

/// A hidden Markov model whose arcs emit. It may have several start states, and several arcs from
/// one state for one symbol. T symbols pass through T + 1 states.
///
/// The arcs that leave a state sum to 1. A state with no arcs ends the sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Nondeterministic {
    states: Alphabet<StateId>,
    symbols: Symbols,
    start: Row<StateId>,
    /// In order of source, symbol and target.
    arcs: Vec<Arc>,
    /// Where each state's arcs start, then where the last one's end.
    bounds: Vec<usize>,
    pub(crate) matrices: Derived<ArcMatrices>,
}

impl Nondeterministic {
    /// Builds a model from numbered parts, in any order. An arc or start state that is given twice
    /// gets the sum of its probabilities, and one of probability 0 is dropped.
    ///
    /// # Errors
    ///
    /// An id is outside its alphabet, a row is no distribution, or a start state has no arcs.
    pub fn new(
        states: Alphabet<StateId>,
        symbols: Symbols,
        mut start: Vec<(StateId, f64)>,
        mut arcs: Vec<Arc>,
        normalization: Normalization,
    ) -> Result<Self, ModelError> {
        let known = |state: StateId| state.index() < states.len();
        if !start.iter().all(|&(state, _)| known(state)) {
            return Err(ModelError::Shape("a start state"));
        }
        if !arcs.iter().all(|arc| known(arc.from.max(arc.to)) && arc.symbol.index() < symbols.len())
        {
            return Err(ModelError::Shape("an arc"));
        }
        start.sort_by_key(|&(state, _)| state);
        normalize_by(&mut start, |(_, prob)| prob, normalization).map_err(ModelError::Start)?;
        if !arcs.is_sorted_by_key(|arc| arc.from) {
            arcs.sort_by_key(|arc| arc.from);
        }
        for row in arcs.chunk_by_mut(|a, b| a.from == b.from) {
            let state = row[0].from;
            if !row.is_sorted_by_key(|arc| (arc.symbol, arc.to)) {
                row.sort_by_key(|arc| (arc.symbol, arc.to));
            }
            normalize_by(row, |arc| &mut arc.prob, normalization).map_err(|cause| {
                ModelError::Row { state, name: states.name(state).into(), cause }
            })?;
        }
        let model = Self::of_sorted(states, symbols, start, arcs);
        match model.start.iter().find(|&&(state, _)| model.arcs_from(state).is_empty()) {
            Some(&(state, _)) => Err(ModelError::IdleStart(model.states.name(state).into())),
            None => Ok(model),
        }
    }

    /// Builds a model from start states and arcs `(from, symbol, to, probability)`, numbering the
    /// names in the order of first mention.
    ///
    /// ```
    /// use hmm_nd::Nondeterministic;
    ///
    /// let leaky = Nondeterministic::from_names([("s", 1.0)], [("s", "a", "s", 0.9)]);
    /// assert_eq!(leaky.unwrap_err().to_string(), "the row of arcs from \"s\" sums to 0.9, not 1");
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn from_names<S: AsRef<str>>(
        start: impl IntoIterator<Item = (S, f64)>,
        arcs: impl IntoIterator<Item = (S, S, S, f64)>,
    ) -> Result<Self, ModelError> {
        let (mut states, mut symbols) = (Alphabet::new(), Alphabet::new());
        let start = start.into_iter().map(|(name, prob)| (states.intern(name.as_ref()), prob));
        let start = start.collect();
        let arcs = arcs.into_iter().map(|(from, symbol, to, prob)| Arc {
            from: states.intern(from.as_ref()),
            symbol: symbols.intern(symbol.as_ref()),
            to: states.intern(to.as_ref()),
            prob,
        });
        let arcs = arcs.collect();
        Self::new(states, symbols.into(), start, arcs, Normalization::Probabilities)
    }

    /// Builds a model from a start vector and a matrix for each symbol, whose entry `(from, to)`
    /// is the probability of that arc.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or the sizes disagree.
    pub fn from_matrices(
        states: Alphabet<StateId>,
        symbols: Symbols,
        start: &[f64],
        matrices: &[DMatrix<f64>],
    ) -> Result<Self, ModelError> {
        let square = |matrix: &DMatrix<f64>| matrix.shape() == (states.len(), states.len());
        if start.len() != states.len() {
            return Err(ModelError::Shape("the start vector"));
        }
        if matrices.len() != symbols.len() || !matrices.iter().all(square) {
            return Err(ModelError::Shape("the list of matrices"));
        }
        let mut arcs = Vec::new();
        for from in states.ids() {
            for (symbol, matrix) in symbols.ids().zip(matrices) {
                let arc = |to: StateId| Arc {
                    from,
                    symbol,
                    to,
                    prob: matrix[(from.index(), to.index())],
                };
                arcs.extend(states.ids().map(arc).filter(|arc| arc.prob != 0.0));
            }
        }
        let start = states.ids().zip(start.iter().copied()).collect();
        Self::new(states, symbols, start, arcs, Normalization::Probabilities)
    }

    /// The names of the states.
    pub fn states(&self) -> &Alphabet<StateId> {
        &self.states
    }

    /// The names of the symbols.
    #[inline]
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The start states and their probabilities.
    pub fn start(&self) -> &[(StateId, f64)] {
        &self.start
    }

    /// All arcs, in order of source, symbol and target.
    pub fn arcs(&self) -> &[Arc] {
        &self.arcs
    }

    /// The arcs that leave a state, in order of symbol and target; none for a state that is not
    /// the model's.
    #[inline]
    pub fn arcs_from(&self, state: StateId) -> &[Arc] {
        let bounds = self.bounds.get(state.index()..state.index() + 2);
        bounds.map_or(&[], |bounds| &self.arcs[bounds[0]..bounds[1]])
    }

    /// The arcs that leave a state, bundled by target.
    pub fn transitions_from(&self, state: StateId) -> Vec<Transition> {
        let arcs = self.arcs_from(state);
        // A row shorter than the list of states is not worth a place for each of them.
        let mut targets: Vec<_> = match arcs.len() < self.states.len() {
            true => arcs.iter().map(|arc| arc.to).collect(),
            false => self.states.ids().collect(),
        };
        targets.sort_unstable();
        targets.dedup();
        let place = |arc: &Arc| match targets.len() == self.states.len() {
            true => arc.to.index(),
            false => targets.partition_point(|&to| to < arc.to),
        };
        let mut sizes = vec![0; targets.len()];
        arcs.iter().for_each(|arc| sizes[place(arc)] += 1);
        let mut rows: Vec<Row<_>> = sizes.into_iter().map(Row::with_capacity).collect();
        arcs.iter().for_each(|arc| rows[place(arc)].push((arc.symbol, arc.prob)));
        let rows = targets.into_iter().zip(rows).filter(|(_, row)| !row.is_empty());
        let bundles = rows.map(|(to, mut emissions)| {
            let sum: f64 = emissions.iter().map(|&(_, prob)| prob).sum();
            emissions.iter_mut().for_each(|(_, prob)| *prob /= sum);
            Transition { to, prob: sum.min(1.0), emissions }
        });
        bundles.collect()
    }

    /// The same start states and arcs, with other valid probabilities.
    pub(crate) fn with_probs(&self, start: &[f64], arcs: &[f64]) -> Self {
        let start = self.start.iter().zip(start).map(|(&(state, _), &prob)| (state, prob));
        let arcs = self.arcs.iter().zip(arcs).map(|(&arc, &prob)| Arc { prob, ..arc });
        Self::of_sorted(self.states.clone(), self.symbols.clone(), start.collect(), arcs.collect())
    }

    fn of_sorted(
        states: Alphabet<StateId>,
        symbols: Symbols,
        mut start: Row<StateId>,
        mut arcs: Vec<Arc>,
    ) -> Self {
        merge(&mut start, |&(state, _)| state, |(_, prob)| prob);
        merge(&mut arcs, |arc| (arc.from, arc.symbol, arc.to), |arc| &mut arc.prob);
        let bounds = bounds_of(states.len(), &arcs, |arc| arc.from.index());
        Self { states, symbols, start, arcs, bounds, matrices: Derived::default() }
    }
}

/// Sums neighbours that have the same key, and drops zeros.
fn merge<T, Key: Eq>(
    entries: &mut Vec<T>,
    key: impl Fn(&T) -> Key,
    prob: impl Fn(&mut T) -> &mut f64,
) {
    entries.retain_mut(|entry| *prob(entry) > 0.0);
    entries.dedup_by(|later, kept| {
        let same = key(later) == key(kept);
        *prob(kept) += if same { *prob(later) } else { 0.0 };
        same
    });
}
