//! Whether two models give every string the same probability, after Tzeng (1992).
//!
//! Strings are tried breadth first, and one is extended only if its forward vector adds to what
//! the earlier ones span. Vectors are normalised and all tolerances relative, so depth hides nothing.

mod basis;
mod leaders;
mod pair;
mod stepper;

use markov_core::hmm::{Discrete, Hmm};
use markov_core::{LogProb, SymbolId};

use self::basis::Basis;
use self::leaders::Leaders;
use self::pair::{Pair, Vector};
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
    let pair = Pair::new(a, b);
    let (mut stepper, mut basis) = (Stepper::new(&pair), Basis::new(pair.states()));
    let mut leaders = Leaders::new(2 * pair.states());
    // For each string that is kept, the one that it extends and by which symbol.
    let mut lineage = vec![(0, SymbolId(0))];
    let mut level =
        vec![Word { id: 0, vector: pair.start.clone(), log_ratio: 0.0, is_faint: false }];
    let (mut length, mut extended, mut tries_all) = (0, 0, true);
    let (mut next, mut symbols, mut leads, mut along) = (vec![], vec![], vec![], vec![]);
    let mut longer = level[0].clone();
    while !level.is_empty() {
        (length, extended) = (length + 1, extended + level.len());
        // Models that differ do so on a string no longer than they have states.
        let strings = level.len().saturating_mul(pair.symbols.len().saturating_pow(2));
        tries_all &= length < pair.states() && strings <= EXHAUSTIVE / pair.states();
        for word in level.drain(..) {
            stepper.next_symbols(&word.vector, &mut symbols);
            for &symbol in &symbols {
                stepper.after(symbol, &mut longer.vector);
                longer.follow(&word, lineage.len(), pair.second);
                lineage.push((word.id, symbol));
                if longer.is_faint || longer.log_ratio.abs() > tolerance {
                    let witness = score(spell(&lineage, &pair), [a, b]);
                    longer.log_ratio = witness.log_probs[0].ln() - witness.log_probs[1].ln();
                    if longer.log_ratio.abs() > tolerance {
                        return Ok(Some(witness));
                    }
                }
                // A string can lead by its share of a state, or by its length along a basis vector.
                let is_new = basis.absorb(&longer.vector, &mut along);
                leads.clear();
                leads.extend(leaders.challenge(longer.id, &longer.vector, 0));
                leads.extend(leaders.challenge(longer.id, &along, pair.states()));
                if tries_all || !leads.is_empty() {
                    next.push((longer.clone(), leads.clone(), is_new));
                } else {
                    lineage.pop();
                }
                ConvertError::limit("the basis of the comparison", basis.entries(), MAX_BASIS)?;
            }
        }
        next.retain(|(word, leads, is_new)| {
            leaders.confirm(word.id, leads) || *is_new || tries_all
        });
        level.extend(next.drain(..).map(|(word, ..)| word));
    }
    tracing::debug!(extended, length, "no string tells the models apart");
    Ok(None)
}

/// A string, by what it leaves behind in both models.
#[derive(Clone)]
struct Word {
    id: usize,
    /// It sums to 1 within each model.
    vector: Vector,
    /// The logarithm of its probability under the first model over that under the second.
    log_ratio: f64,
    is_faint: bool,
}

impl Word {
    /// Completes a word whose vector has just been stepped to from that of `shorter`.
    fn follow(&mut self, shorter: &Self, id: usize, second: u32) {
        let (mut sums, mut is_faint) = ([0.0; 2], shorter.is_faint);
        for (state, weight) in &mut self.vector {
            is_faint |= *weight < FAINT;
            *weight = weight.max(FAINT);
            sums[usize::from(*state >= second)] += *weight;
        }
        for (state, weight) in &mut self.vector {
            *weight /= sums[usize::from(*state >= second)];
        }
        (self.id, self.is_faint) = (id, is_faint);
        self.log_ratio = shorter.log_ratio + (sums[0] / sums[1]).ln();
    }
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
