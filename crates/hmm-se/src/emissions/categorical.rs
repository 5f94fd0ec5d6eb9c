//! Emissions of symbols from an alphabet.

use std::sync::Arc;

use fearless_simd::dispatch;
use markov_core::handwritten::{Row, Symbols};
use markov_core::hmm::{END, FitOptions, HmmError, Sequence, check_symbols};
use markov_core::lists::Lists;
use markov_core::model_file::Array;
use markov_core::trellis::{Dense, Derived};
use markov_core::{Distribution, Generator, SymbolId};
use nalgebra::DMatrix;
use rand::Rng;

use super::{Emissions, Estimable, Sampled, Shares, any_equal};
use crate::ModelError;
use crate::error::{checked_row, freedom, sparse_row};

/// A full table is kept if it is this small, or if one cell in `DENSITY` is possible.
const SMALL_TABLE: usize = 1 << 20;
const DENSITY: usize = 8;

/// A distribution over symbols for each emitter, b(j, k), in memory that follows the number of
/// possible pairs.
#[derive(Clone, Debug, PartialEq)]
pub struct Categorical {
    symbols: Arc<Symbols>,
    rows: Vec<Row<SymbolId>>,
    /// The number of possible pairs.
    pairs: usize,
    columns: Derived<Lists<(u32, f64)>>,
    table: Derived<Table>,
    /// The least probability that is not 0.
    pub(crate) least: f64,
}

/// For each symbol, the emitters that can emit it and their log-likelihoods.
fn columns(symbols: usize, rows: &[Row<SymbolId>]) -> Lists<(u32, f64)> {
    let keyed = (0..).zip(rows).flat_map(|(emitter, row)| {
        row.iter().map(move |&(symbol, prob)| (symbol.0, (emitter, prob.ln())))
    });
    Lists::grouped(symbols, keyed)
}

/// Padded rows over the emitters: one for a missing symbol, then one for each symbol.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) weights: Array<f64>,
    pub(crate) scores: Array<f64>,
}

impl Table {
    fn new(cells: usize, rows: &[Row<SymbolId>]) -> Self {
        let (stride, mut weights) = (Dense::<f64>::stride(rows.len()), vec![0.0; cells]);
        for (emitter, row) in rows.iter().enumerate() {
            weights[emitter] = 1.0;
            for &(symbol, prob) in row {
                weights[Self::row_of(symbol) * stride + emitter] = prob;
            }
        }
        let score = |&weight: &f64| if weight > 0.0 { weight.ln() } else { f64::NEG_INFINITY };
        let scores: Vec<_> = weights.iter().map(score).collect();
        Self { weights: weights.into(), scores: scores.into() }
    }

    #[inline(always)]
    pub(crate) fn row_of(symbol: SymbolId) -> usize {
        symbol.0.wrapping_add(1) as usize
    }
}

impl Categorical {
    /// Takes a row for each emitter.
    ///
    /// # Errors
    ///
    /// A row is no distribution over the symbols.
    pub fn from_rows(symbols: Symbols, rows: Vec<Row<SymbolId>>) -> Result<Self, ModelError> {
        Self::from_named_rows(symbols, rows, |emitter| format!("emission row {}", emitter + 1))
    }

    /// Takes a matrix with a row for each emitter and a column for each symbol.
    ///
    /// # Errors
    ///
    /// The sizes disagree, or a row is no distribution.
    pub fn from_matrix(symbols: Symbols, matrix: &DMatrix<f64>) -> Result<Self, ModelError> {
        ModelError::size("columns of emissions", symbols.len(), matrix.ncols())?;
        Self::from_rows(symbols, matrix.row_iter().map(sparse_row).collect())
    }

    /// Every symbol equally likely from every emitter: a beginning for estimation.
    ///
    /// # Errors
    ///
    /// There is no symbol.
    pub fn uniform(symbols: Symbols, emitters: usize) -> Result<Self, ModelError> {
        let row = symbols.ids().map(|symbol| (symbol, 1.0 / symbols.len() as f64)).collect();
        Self::from_rows(symbols, vec![row; emitters])
    }

    pub(crate) fn from_named_rows(
        symbols: Symbols,
        rows: Vec<Row<SymbolId>>,
        name: impl Fn(usize) -> String,
    ) -> Result<Self, ModelError> {
        let rows = rows.into_iter().enumerate();
        let rows = rows.map(|(emitter, row)| checked_row(row, symbols.len(), || name(emitter)));
        let rows = rows.collect::<Result<_, _>>()?;
        Ok(Self::assemble(symbols.into(), rows))
    }

    fn assemble(symbols: Arc<Symbols>, mut rows: Vec<Row<SymbolId>>) -> Self {
        let (mut pairs, mut least) = (0, 1.0);
        for row in &mut rows {
            row.retain(|&(_, prob)| prob > 0.0);
            pairs += row.len();
            least =
                row.iter().fold(least, |least, &(_, prob)| if prob < least { prob } else { least });
        }
        let (columns, table) = Default::default();
        Self { symbols, rows, pairs, columns, table, least }
    }

    /// The size of the full table, if that is worth keeping.
    #[inline]
    fn table_cells(&self) -> Option<usize> {
        let cells = Dense::<f64>::stride(self.rows.len()).saturating_mul(self.symbols.len() + 1);
        (cells <= SMALL_TABLE.max(DENSITY * self.pairs)).then_some(cells)
    }

    #[inline]
    pub(crate) fn table(&self) -> Option<&Table> {
        self.table_cells().map(|cells| self.table.get(|| Table::new(cells, &self.rows)))
    }

    pub(crate) fn rows(&self) -> &[Row<SymbolId>] {
        &self.rows
    }

    /// The alphabet.
    #[inline]
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The symbols that `emitter` can emit, with their probabilities.
    pub fn row(&self, emitter: usize) -> impl ExactSizeIterator<Item = (SymbolId, f64)> + Clone {
        self.rows[emitter].iter().copied()
    }

    /// The emissions as a matrix, with a row for each emitter.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.rows.len(), self.symbols.len());
        for (emitter, row) in self.rows.iter().enumerate() {
            row.iter().for_each(|&(symbol, prob)| matrix[(emitter, symbol.index())] = prob);
        }
        matrix
    }

    /// A symbol's column, and where it starts among them all.
    fn column(&self, symbol: SymbolId) -> (&[(u32, f64)], usize) {
        let columns = self.columns.get(|| columns(self.symbols.len(), &self.rows));
        (columns.get(symbol.index()), columns.range(symbol.index()).start)
    }

    /// Counts lie as the table does or, without one, as the columns do.
    pub(crate) fn slot(&self, emitter: usize, symbol: SymbolId) -> usize {
        if self.table_cells().is_some() {
            return Table::row_of(symbol) * Dense::<f64>::stride(self.rows.len()) + emitter;
        }
        let (column, start) = self.column(symbol);
        start + column.partition_point(|entry| (entry.0 as usize) < emitter)
    }

    fn revised(&self, mut revise: impl FnMut(usize, &mut [f64])) -> Self {
        let rows = self.rows.iter().enumerate().map(|(emitter, row)| {
            let (symbols, mut probs): (Vec<_>, Vec<_>) = row.iter().copied().unzip();
            revise(emitter, &mut probs);
            symbols.into_iter().zip(probs).collect()
        });
        Self::assemble(self.symbols.clone(), rows.collect())
    }
}

impl Emissions for Categorical {
    type Observation = SymbolId;

    #[inline]
    fn emitters(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn check(&self, observations: &[SymbolId]) -> Result<(), HmmError> {
        check_symbols(observations, self.symbols.len())
    }

    fn log_likelihoods(&self, observation: &[SymbolId], out: &mut [f64]) {
        out.fill(f64::NEG_INFINITY);
        self.column(observation[0])
            .0
            .iter()
            .for_each(|&(emitter, score)| out[emitter as usize] = score);
    }

    #[inline]
    fn as_categorical<'a>(&'a self, symbols: &'a [SymbolId]) -> Option<(&'a Self, &'a [SymbolId])> {
        Some((self, symbols))
    }
}

impl Sampled for Categorical {
    fn draw(&self, emitter: usize, rng: &mut impl Rng, emitted: &mut Vec<SymbolId>) {
        emitted.extend(Distribution::draw(self.row(emitter), rng));
    }

    fn end(&self) -> Option<SymbolId> {
        self.symbols.id(END)
    }
}

impl Estimable for Categorical {
    fn count_len(&self) -> usize {
        self.table_cells().unwrap_or(self.pairs)
    }

    fn count(&self, shares: Shares<SymbolId>, counts: &mut [f64]) {
        if self.table_cells().is_some() {
            let Shares { level, observations, table, stride, .. } = shares;
            let rows = observations.iter().zip(table.chunks_exact(stride));
            return dispatch!(level, _ => for (&symbol, shares) in rows {
                let counts = &mut counts[Table::row_of(symbol) * stride..][..stride];
                crate::likelihoods::add(counts, shares);
            });
        }
        for (symbol, shares) in shares.iter().map(|(symbols, shares)| (symbols[0], shares)) {
            let (column, start) = self.column(symbol);
            counts[start..]
                .iter_mut()
                .zip(column)
                .for_each(|(count, entry)| *count += shares[entry.0 as usize]);
        }
    }

    fn reestimate(&self, counts: &[f64], options: &FitOptions) -> Self {
        self.revised(|emitter, probs| {
            let counts = self.row(emitter).map(|(symbol, _)| counts[self.slot(emitter, symbol)]);
            options.reestimate_row(probs, &counts.collect::<Vec<_>>());
        })
    }

    fn randomized(&self, _: &[Sequence<SymbolId>], rng: &mut Generator) -> Self {
        self.revised(|_, probs| FitOptions::randomize_row(probs, rng))
    }

    fn has_twins(&self) -> bool {
        // Emitters of one symbol have nothing to learn.
        let rows = self.rows.iter().filter(|row| row.len() > 1);
        any_equal(
            rows.map(|row| row.iter().map(|&(symbol, prob)| (symbol, prob.to_bits())).collect()),
        )
    }

    fn free_parameters(&self) -> usize {
        self.rows.iter().map(|row| freedom(row.iter().map(|&(_, prob)| prob))).sum()
    }
}
