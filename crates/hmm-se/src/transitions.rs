//! The hidden chain: where it starts and how it moves.

use std::sync::Arc;

use markov_core::handwritten::Row;
use markov_core::hmm::{FitOptions, Frozen};
use markov_core::trellis::{Entry, Matrix};
use markov_core::{Alphabet, Distribution, Generator, StateId};
use nalgebra::DMatrix;
use rand::Rng;

use crate::ModelError;
use crate::error::{checked_row, freedom, sparse_row};

/// Named states, their start probabilities π, and their transitions a(i, j).
///
/// Dense or sparse kernels are chosen from the share of possible transitions. A state with no
/// transition ends the sequence.
///
/// ```
/// use hmm_se::{DMatrix, StateId, Transitions};
///
/// let matrix = DMatrix::from_row_slice(2, 2, &[0.9, 0.1, 0.0, 1.0]);
/// let chain = Transitions::from_matrix(["on", "off"].into_iter().collect(), &[1.0, 0.0], &matrix)?;
/// assert!(chain.row(StateId(1)).eq([(StateId(1), 1.0)]));
/// # Ok::<(), hmm_se::ModelError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Transitions {
    states: Arc<Alphabet<StateId>>,
    /// Both padded to the width of a column.
    pub(crate) start_weights: Vec<f64>,
    pub(crate) start_scores: Vec<f64>,
    pub(crate) matrix: Matrix,
    /// The least probability that is not 0, of starting and of moving.
    pub(crate) least: f64,
    /// Every state can follow every other, and not too rarely.
    pub(crate) mixes: bool,
}

impl Transitions {
    /// Takes the start probabilities, and a row of transitions for each state.
    ///
    /// # Errors
    ///
    /// The sizes disagree, or a row is neither empty nor a distribution over the states.
    pub fn from_rows(
        states: Alphabet<StateId>,
        start: Row<StateId>,
        rows: Vec<Row<StateId>>,
    ) -> Result<Self, ModelError> {
        ModelError::size("rows of transitions", states.len(), rows.len())?;
        let mut weights = vec![0.0; states.len()];
        for (state, prob) in checked_row(start, states.len(), || "the start row".into())? {
            weights[state.index()] = prob;
        }
        let mut arcs = Vec::new();
        for ((from, name), row) in states.iter().zip(rows).filter(|(_, row)| !row.is_empty()) {
            let row = checked_row(row, states.len(), || format!("the transition row of {name:?}"))?;
            arcs.extend(row.into_iter().map(|(to, prob)| (from.0, to.0, prob)));
        }
        Ok(Self::assemble(states.into(), weights, arcs))
    }

    /// Takes the start probabilities, and a matrix with a row for each state left.
    ///
    /// # Errors
    ///
    /// The sizes disagree, or a row is neither all 0 nor a distribution.
    pub fn from_matrix(
        states: Alphabet<StateId>,
        start: &[f64],
        matrix: &DMatrix<f64>,
    ) -> Result<Self, ModelError> {
        ModelError::size("start probabilities", states.len(), start.len())?;
        ModelError::size("columns of transitions", states.len(), matrix.ncols())?;
        let rows = matrix.row_iter().map(sparse_row).collect();
        Self::from_rows(states, sparse_row(start), rows)
    }

    /// Every start and every transition equally likely: a beginning for estimation.
    ///
    /// # Errors
    ///
    /// There is no state.
    pub fn uniform(states: Alphabet<StateId>) -> Result<Self, ModelError> {
        let row: Row<_> = states.ids().map(|state| (state, 1.0 / states.len() as f64)).collect();
        Self::from_rows(states, row.clone(), vec![row.clone(); row.len()])
    }

    fn assemble(
        states: Arc<Alphabet<StateId>>,
        mut start_weights: Vec<f64>,
        arcs: impl IntoIterator<Item = (u32, u32, f64)>,
    ) -> Self {
        let matrix = Matrix::new(states.len(), arcs);
        start_weights.resize(matrix.width(), 0.0);
        let start_scores = start_weights.iter().map(|weight| weight.ln()).collect();
        let weights = || matrix.arcs().iter().map(|arc| arc.weight);
        let least = weights().chain(start_weights.iter().copied()).filter(|&weight| weight > 0.0);
        let least = least.fold(1.0, f64::min);
        let mixes =
            weights().filter(|&weight| weight > 1e-75).count() == states.len().saturating_pow(2);
        Self { states, start_weights, start_scores, matrix, least, mixes }
    }

    /// The states' names.
    #[inline]
    pub fn states(&self) -> &Alphabet<StateId> {
        &self.states
    }

    /// The probability of starting in each state.
    pub fn start(&self) -> &[f64] {
        &self.start_weights[..self.states.len()]
    }

    /// The states that can follow `from`, with their probabilities.
    pub fn row(&self, from: StateId) -> impl Iterator<Item = (StateId, f64)> + Clone {
        self.choices(Some(from)).map(|(_, to, prob)| (to, prob))
    }

    /// All `(from, to, probability)` that were given, even as 0, by source and then by target.
    /// Emissions on transitions are numbered in this order.
    pub fn arcs(&self) -> impl ExactSizeIterator<Item = (StateId, StateId, f64)> + Clone {
        self.matrix.arcs().iter().map(|arc| (StateId(arc.from), StateId(arc.to), arc.weight))
    }

    /// The transitions as a matrix, with a row for each state left.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.states.len(), self.states.len());
        self.arcs().for_each(|(from, to, prob)| matrix[(from.index(), to.index())] = prob);
        matrix
    }

    /// Where the chain can go from a state or from its start, as `(arc, to, probability)`.
    pub(crate) fn choices(
        &self,
        from: Option<StateId>,
    ) -> impl Iterator<Item = (usize, StateId, f64)> + Clone {
        let arcs = from.map_or(0..0, |from| self.matrix.range_from(from.index()));
        let moves = arcs
            .map(|arc| (arc, StateId(self.matrix.arcs()[arc].to), self.matrix.arcs()[arc].weight));
        let start = if from.is_none() { self.start() } else { &[] };
        let starts = self.states.ids().zip(start).map(|(to, &prob)| (0, to, prob));
        moves.chain(starts).filter(|&(_, _, prob)| prob > 0.0)
    }

    /// The [`choices`](Self::choices) of weighted states, or of the start, times those weights.
    pub(crate) fn moves(
        &self,
        from: Option<&[(StateId, f64)]>,
    ) -> impl Iterator<Item = (usize, StateId, f64)> {
        let states = from.into_iter().flatten().map(|&(state, weight)| (Some(state), weight));
        states.chain(from.is_none().then_some((None, 1.0))).flat_map(|(from, weight)| {
            self.choices(from).map(move |(arc, to, prob)| (arc, to, weight * prob))
        })
    }

    /// Draws one of the [`choices`](Self::choices).
    pub(crate) fn draw(
        &self,
        from: Option<StateId>,
        rng: &mut impl Rng,
    ) -> Option<(usize, StateId)> {
        Distribution::draw(self.choices(from).map(|(arc, to, prob)| ((arc, to), prob)), rng)
    }

    #[inline]
    pub(crate) fn count_len(&self) -> usize {
        self.matrix.width() + self.matrix.arcs().len() + self.matrix.count_len()
    }

    /// The counts of starts, those of arcs, and further sums for arcs as the matrix keeps them.
    #[inline]
    pub(crate) fn split_counts<'a>(&self, counts: &'a mut [f64]) -> [&'a mut [f64]; 3] {
        let (starts, rest) = counts.split_at_mut(self.matrix.width());
        let (arcs, sums) = rest.split_at_mut(self.matrix.arcs().len());
        [starts, arcs, sums]
    }

    pub(crate) fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        let mut counts = counts.to_vec();
        let [_, arcs, sums] = self.split_counts(&mut counts);
        arcs.iter_mut().zip(self.matrix.expected(sums)).for_each(|(count, more)| *count += more);
        self.revised(options.frozen, |row, at| options.reestimate_row(row, &counts[at..]))
    }

    pub(crate) fn randomized(&self, frozen: Frozen, rng: &mut Generator) -> Self {
        self.revised(frozen, |row, _| FitOptions::randomize_row(row, rng))
    }

    pub(crate) fn free_parameters(&self, frozen: Frozen) -> usize {
        let moves: usize = self.rows().map(|row| freedom(row.iter().map(|arc| arc.weight))).sum();
        let starts = freedom(self.start().iter().copied());
        usize::from(!frozen.start) * starts + usize::from(!frozen.transitions) * moves
    }

    fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.matrix.arcs().chunk_by(|a, b| a.from == b.from)
    }

    /// Lets `revise` change each row that is not frozen, given the place of its counts.
    fn revised(&self, frozen: Frozen, mut revise: impl FnMut(&mut [f64], usize)) -> Self {
        let (mut start, mut at) = (self.start().to_vec(), 0);
        if !frozen.start {
            revise(&mut start, 0);
        }
        let mut probs: Vec<_> = self.arcs().map(|(_, _, prob)| prob).collect();
        for row in self.rows().filter(|_| !frozen.transitions) {
            revise(&mut probs[at..at + row.len()], self.matrix.width() + at);
            at += row.len();
        }
        let arcs = self.arcs().zip(probs).map(|((from, to, _), prob)| (from.0, to.0, prob));
        Self::assemble(self.states.clone(), start, arcs)
    }
}
