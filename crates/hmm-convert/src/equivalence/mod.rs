//! Whether two models give every string the same probability, after Tzeng (1992).
//!
//! Strings are tried breadth first, and one is extended only if its forward vector adds to what
//! the earlier ones span. Vectors are normalised and all tolerances relative, so depth hides nothing.

mod basis;
mod blocks;
mod leaders;
mod pair;
mod places;
mod spans;
mod stepper;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use markov_core::hmm::{Discrete, Hmm};
use markov_core::lists::Lists;
use markov_core::{LogProb, SymbolId};

use self::basis::Basis;
use self::blocks::{Block, LANES, lanes};
use self::leaders::Leaders;
use self::pair::Pair;
use self::stepper::Stepper;
use crate::{ConvertError, Model};

/// The relative difference that [`difference`] is usually asked to overlook.
pub const DEFAULT_TOLERANCE: f64 = 1e-9;

/// The most numbers in the basis: enough for 2,800 dense states in each model.
const MAX_BASIS: usize = 1 << 24;

/// While the strings of a length times the states stay under this, every string is tried. That
/// finds differences which are lost in the rounding of the basis.
const EXHAUSTIVE: usize = 1 << 14;

/// A weight below this is raised to it lest it vanish, and only the trellis can then score the string.
const FAINT: f64 = 1e-280;

/// A string to which two models give different probabilities.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    /// The names of its symbols.
    pub symbols: Vec<String>,
    /// Its probability under each model.
    pub log_probs: [LogProb; 2],
}

/// A shortest string whose probabilities under two models differ by more than `tolerance`,
/// relative, or `None` if the models are equivalent.
///
/// Strings are made of the names that either model lists. Each model reads them as it would to
/// score them, by its `unknown` and `lowercase`; one that it cannot read has probability 0.
///
/// ```
/// use hmm_convert::{DEFAULT_TOLERANCE, Model, Nondeterministic, difference};
///
/// let coin = |heads: f64| {
///     let arcs = [("s", "h", "s", heads), ("s", "t", "s", 1.0 - heads)];
///     Nondeterministic::from_names([("s", 1.0)], arcs).map(Model::from)
/// };
/// let witness = difference(&coin(0.5)?, &coin(0.6)?, DEFAULT_TOLERANCE)?;
/// assert_eq!(witness.unwrap().symbols, ["h"]);
/// # Ok::<(), hmm_convert::ConvertError>(())
/// ```
///
/// # Errors
///
/// The models are too large and dense to compare.
pub fn difference(a: &Model, b: &Model, tolerance: f64) -> Result<Option<Witness>, ConvertError> {
    difference_at(Level::new(), a, b, tolerance)
}

fn difference_at(
    level: Level,
    a: &Model,
    b: &Model,
    tolerance: f64,
) -> Result<Option<Witness>, ConvertError> {
    let pair = Pair::new(a, b);
    dispatch!(level, simd => search(simd, &pair, [a, b], tolerance))
}

#[inline(always)]
fn search(
    simd: impl Simd,
    pair: &Pair,
    models: [&Model; 2],
    tolerance: f64,
) -> Result<Option<Witness>, ConvertError> {
    let (mut stepper, mut basis) = (Stepper::new(pair), Basis::new(pair.blocks()));
    // A string can lead by its share of a state, or by its length along a basis vector.
    let first_row = pair.blocks() * LANES;
    let mut leaders = Leaders::new(2 * first_row);
    // For each string that is kept, the one that it extends and by which symbol.
    let mut lineage = vec![(0, SymbolId(0))];
    // The strings of a length, and those of the next with what may earn them a turn.
    let (mut level, mut next) = (vec![Word::default()], Vec::<(Word, Range<usize>, bool)>::new());
    let (mut vectors, mut next_vectors) = (Lists::default(), Lists::default());
    vectors.push(pair.start.iter().copied());
    let (mut length, mut extended, mut tries_all) = (0, 0, true);
    let (mut symbols, mut vector) = (Vec::new(), Vec::new());
    while !level.is_empty() {
        (length, extended) = (length + 1, extended + level.len());
        // Models that differ do so on a string no longer than they have states.
        let strings = level.len().saturating_mul(pair.symbols.len().saturating_pow(2));
        tries_all &= length < pair.states && strings <= EXHAUSTIVE / pair.states;
        for word in level.drain(..) {
            stepper.next_symbols(simd, vectors.get(word.vector), &mut symbols);
            for &symbol in &symbols {
                stepper.after(simd, symbol, &mut vector);
                if vector.is_empty() {
                    continue;
                }
                let (id, (ratio, is_faint)) = (lineage.len(), normalize(simd, pair, &mut vector));
                let (mut log_ratio, is_faint) =
                    (word.log_ratio + ratio.ln(), word.is_faint || is_faint);
                lineage.push((word.id, symbol));
                if is_faint || log_ratio.abs() > tolerance {
                    let witness = score(spell(&lineage, pair), models);
                    log_ratio = witness.log_probs[0].ln() - witness.log_probs[1].ln();
                    if log_ratio.abs() > tolerance {
                        return Ok(Some(witness));
                    }
                }
                let before = leaders.taken.len();
                leaders.challenge_states(simd, id, &vector);
                let along = |pivot, size| leaders.challenge(id, first_row + pivot, size);
                let is_new = basis.absorb(simd, &vector, along);
                let leads = before..leaders.taken.len();
                if tries_all || !leads.is_empty() {
                    let longer = Word { id, vector: next_vectors.len(), log_ratio, is_faint };
                    next.push((longer, leads, is_new));
                    next_vectors.push(vector.iter().copied());
                } else {
                    lineage.pop();
                }
                ConvertError::limit("the basis of the comparison", basis.entries, MAX_BASIS)?;
            }
        }
        level.extend(next.drain(..).filter_map(|(word, leads, is_new)| {
            (leaders.confirm(word.id, leads) || is_new || tries_all).then_some(word)
        }));
        leaders.taken.clear();
        std::mem::swap(&mut vectors, &mut next_vectors);
        next_vectors.clear();
    }
    tracing::debug!(extended, length, "no string tells the models apart");
    Ok(None)
}

/// A string, by what it leaves behind in both models.
#[derive(Default)]
struct Word {
    id: usize,
    /// Its place among the forward vectors of its length.
    vector: usize,
    /// The logarithm of its probability under the first model over that under the second.
    log_ratio: f64,
    is_faint: bool,
}

/// Makes a vector sum to 1 within each model. Gives the first sum over the second, and whether a
/// weight was faint.
#[inline(always)]
fn normalize(simd: impl Simd, pair: &Pair, vector: &mut [Block]) -> (f64, bool) {
    let (mut sums, mut is_faint) = ([0.0; 2], false);
    for block in vector.iter_mut() {
        for lane in lanes(block.load(simd).simd_lt(FAINT).to_bitmask() as u8 & block.present) {
            (block.values[lane], is_faint) = (FAINT, true);
        }
        sums[pair.side(block)] += block.load(simd).reduce_sum();
    }
    for block in vector {
        block.values = (block.load(simd) / sums[pair.side(block)]).into();
    }
    (sums[0] / sums[1], is_faint)
}

/// The last string of the lineage.
fn spell(lineage: &[(usize, SymbolId)], pair: &Pair) -> Vec<String> {
    let steps = std::iter::successors(lineage.last(), |&&(id, _)| (id > 0).then(|| &lineage[id]));
    let mut names: Vec<_> = steps.map(|&(_, symbol)| pair.symbols.name(symbol).into()).collect();
    names.reverse();
    names
}

fn score(symbols: Vec<String>, models: [&Model; 2]) -> Witness {
    let log_probs = models.map(|model| {
        let ids = model.symbols().encode(&symbols).ok();
        ids.and_then(|ids| model.score(&ids).ok()).unwrap_or(LogProb::IMPOSSIBLE)
    });
    Witness { symbols, log_probs }
}

#[test]
fn every_instruction_set_finds_the_same_witness() {
    // Each state of a ring leads to the next three, and only the last one can tell two rings apart.
    let ring = |last: f64| {
        let arcs = (0..30 * 6).map(|arc| {
            let (from, share) = (arc / 6, if arc / 6 == 29 { last } else { 0.3 });
            let (symbol, prob) = [("a", share), ("b", 1.0 - share)][arc % 2];
            (
                from.to_string(),
                symbol.to_owned(),
                ((from + 1 + arc % 3) % 30).to_string(),
                prob / 3.0,
            )
        });
        Model::from(crate::Nondeterministic::from_names([("0".to_owned(), 1.0)], arcs).unwrap())
    };
    let other = ring(0.3).convert(crate::Form::StateEmissions, crate::DEFAULT_BUDGET).unwrap();
    for level in markov_core::trellis::levels() {
        let witness = |last| difference_at(level, &ring(last), &other, DEFAULT_TOLERANCE).unwrap();
        assert_eq!(witness(0.3), None);
        assert_eq!(witness(0.4).unwrap().symbols.len(), 11);
    }
}
