//! The chain itself, and the ways to build one.

use nalgebra::DMatrix;

use super::rows::Rows;
use super::{ChainError, Links};
use crate::{
    Alphabet, Distribution, DistributionError, Normalization, StateId, huge_pages, normalize,
};

/// The most states of a chain that is written out as a dense matrix, which then takes 2 GiB.
pub(super) const MAX_DENSE_STATES: usize = 1 << 14;

/// A Markov chain in discrete time: named states, a start distribution and transitions.
///
/// Only the possible transitions are stored, so dense and sparse chains are the same type. A
/// state with no transitions ends a sequence, and the analyses take it to be absorbing.
///
/// ```
/// use markov_core::chain::Chain;
///
/// let weather = Chain::from_transitions([
///     ("sun", "sun", 0.9), ("sun", "rain", 0.1),
///     ("rain", "sun", 0.5), ("rain", "rain", 0.5),
/// ])?
/// .starting_in("sun")?;
/// let days = weather.path(["sun", "sun", "rain"])?;
/// assert!((weather.log_prob(&days).prob() - 0.09).abs() < 1e-15);
/// # Ok::<(), markov_core::chain::ChainError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    states: Alphabet<StateId>,
    start: Distribution,
    /// Each row is empty or a distribution, with ascending columns and no zeros.
    pub(super) rows: Rows,
}

impl Chain {
    /// Builds a chain from (from, to, probability), with states numbered by first mention and a
    /// uniform start.
    ///
    /// # Errors
    ///
    /// There are no states, or a state's probabilities are no distribution.
    pub fn from_transitions<S: AsRef<str>>(
        transitions: impl IntoIterator<Item = (S, S, f64)>,
    ) -> Result<Self, ChainError> {
        let mut links = Links::default();
        for (from, to, prob) in transitions {
            links.add(from.as_ref(), to.as_ref(), prob)?;
        }
        Self::from_links(links, Normalization::Probabilities)
    }

    /// Builds a chain with a uniform start. With [`Normalization::Weights`] it is the random walk
    /// on a graph.
    ///
    /// # Errors
    ///
    /// As for [`from_transitions`](Self::from_transitions).
    pub fn from_links(links: Links, normalization: Normalization) -> Result<Self, ChainError> {
        let rows = Rows::of_lists(links.by_source(|link| links.weight(link)));
        Self::from_rows(links.nodes, rows, normalization)
    }

    /// Builds a chain with a uniform start, where `matrix[(i, j)]` is the probability of going
    /// from the i-th name to the j-th.
    ///
    /// # Errors
    ///
    /// The matrix is not square, is transposed, or has a row that is no distribution; or the
    /// names do not give each row its own.
    pub fn from_matrix<S: AsRef<str>>(
        names: impl IntoIterator<Item = S>,
        matrix: &DMatrix<f64>,
    ) -> Result<Self, ChainError> {
        if !matrix.is_square() {
            return Err(ChainError::NotSquare { rows: matrix.nrows(), columns: matrix.ncols() });
        }
        let states = Alphabet::from_distinct(names)?;
        ChainError::check_length(matrix.nrows(), states.len(), "names")?;
        let mut rows = Rows::default();
        matrix.row_iter().for_each(|row| rows.push((0..).zip(row.iter().copied())));
        Self::from_matrix_rows(states, rows, Normalization::Probabilities)
    }

    /// In a matrix of probabilities, a row of zeros is a fault and not an end.
    pub(super) fn from_matrix_rows(
        states: Alphabet<StateId>,
        rows: Rows,
        normalization: Normalization,
    ) -> Result<Self, ChainError> {
        let chain = Self::from_rows(states, rows, normalization)?;
        let zeros = chain.states.ids().find(|&state| chain.transitions(state).len() == 0);
        match zeros.filter(|_| normalization == Normalization::Probabilities) {
            Some(state) => {
                let state = chain.states.name(state).into();
                Err(ChainError::Row { state, cause: DistributionError::Sum(0.0) })
            }
            None => Ok(chain),
        }
    }

    pub(super) fn from_rows(
        states: Alphabet<StateId>,
        mut rows: Rows,
        normalization: Normalization,
    ) -> Result<Self, ChainError> {
        let start = Distribution::from_weights(huge_pages::filled(1.0, states.len()))
            .or(Err(ChainError::Empty))?;
        if normalization == Normalization::Probabilities && is_transposed(&rows) {
            return Err(ChainError::Transposed);
        }
        for (state, name) in states.names().enumerate() {
            let row = &mut rows.values[rows.columns.range(state)];
            if !row.is_empty() {
                normalize(row, normalization)
                    .map_err(|cause| ChainError::Row { state: name.into(), cause })?;
            }
        }
        // A weight that is tiny beside its row's sum has become 0.
        if rows.values.contains(&0.0) {
            rows = Rows::summed(rows.len(), rows.entries());
        }
        Ok(Self { states, start, rows })
    }

    /// The same chain with another start distribution.
    ///
    /// # Errors
    ///
    /// `start` does not have one entry for each state.
    pub fn with_start(self, start: Distribution) -> Result<Self, ChainError> {
        ChainError::check_length(self.states.len(), start.len(), "start probabilities")?;
        Ok(Self { start, ..self })
    }

    /// The same chain, always starting in one state.
    ///
    /// # Errors
    ///
    /// No state has that name.
    pub fn starting_in(self, name: &str) -> Result<Self, ChainError> {
        let mut start = vec![0.0; self.states.len()];
        start[self.state(name)?.index()] = 1.0;
        self.with_start(Distribution::new(start).or(Err(ChainError::Empty))?)
    }

    /// The names of the states.
    pub fn states(&self) -> &Alphabet<StateId> {
        &self.states
    }

    /// The state with this name, however its accents are typed.
    ///
    /// # Errors
    ///
    /// There is none.
    pub fn state(&self, name: &str) -> Result<StateId, ChainError> {
        find_state(&self.states, name)
    }

    /// The states with these names.
    ///
    /// # Errors
    ///
    /// A name is unknown.
    pub fn path<S: AsRef<str>>(
        &self,
        names: impl IntoIterator<Item = S>,
    ) -> Result<Vec<StateId>, ChainError> {
        names.into_iter().map(|name| self.state(name.as_ref())).collect()
    }

    /// The distribution of the first state.
    pub fn start(&self) -> &Distribution {
        &self.start
    }

    /// The states that can follow `from`, in order, with their probabilities.
    #[inline]
    pub fn transitions(
        &self,
        from: StateId,
    ) -> impl ExactSizeIterator<Item = (StateId, f64)> + Clone {
        self.rows.row(from.index()).map(|(to, prob)| (StateId(to), prob))
    }

    /// The number of possible transitions.
    pub fn transition_count(&self) -> usize {
        self.rows.values.len()
    }

    /// The probability that `to` follows `from`.
    #[inline]
    pub fn transition(&self, from: StateId, to: StateId) -> f64 {
        let (targets, probs) =
            (self.rows.columns.get(from.index()), self.rows.values(from.index()));
        if targets.len() == self.rows.len() {
            return probs[to.index()];
        }
        targets.binary_search(&to.0).map_or(0.0, |at| probs[at])
    }

    /// The transition matrix, in which a state that ends a sequence stays where it is.
    ///
    /// # Errors
    ///
    /// There are over 16,384 states.
    pub fn to_matrix(&self) -> Result<DMatrix<f64>, ChainError> {
        let len = self.states.len();
        ChainError::check_size(len, MAX_DENSE_STATES, "rows of a dense matrix")?;
        let ends = |state| self.rows.values(state).is_empty();
        let mut matrix = DMatrix::from_fn(len, len, |i, j| f64::from(i == j && ends(i)));
        self.rows.entries().for_each(|(i, j, prob)| matrix[(i as usize, j as usize)] = prob);
        Ok(matrix)
    }
}

pub(super) fn find_state(states: &Alphabet<StateId>, name: &str) -> Result<StateId, ChainError> {
    let found = states.id(name).or_else(|| states.id(&crate::io::composed(name)));
    found.ok_or_else(|| ChainError::UnknownState(name.into()))
}

fn is_transposed(rows: &Rows) -> bool {
    let is_one = |sum: f64| (sum - 1.0).abs() <= 1e-6;
    if (0..rows.len()).all(|row| is_one(rows.values(row).iter().sum())) {
        return false;
    }
    let mut sums = vec![0.0; rows.len()];
    rows.entries().for_each(|(_, column, value)| sums[column as usize] += value);
    sums.into_iter().all(is_one)
}
