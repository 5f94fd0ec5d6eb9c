//! From counts to probabilities, in passes over sorted columns.
//!
//! Every smoothing here has the form p(w | h) = share(h, w) + rest(h) · p(w | h without its first
//! word), down to a uniform distribution. A [`Rule`] gives the shares and the rest; the rest is
//! also the backoff weight of h.

mod contexts;
pub(crate) mod links;

use std::io;

pub(crate) use contexts::{Seen, Statistics};

use crate::error::{Error, Result};
use crate::model::{Header, Level, Node};
use crate::smoothing::Rule;
use crate::spill::{Budget, Column};
use crate::weight::Weight;
use crate::{Counts, Model, Options, Vocabulary, WordId};

/// A smoothed model that may still lie in temporary files. It can be written out within the
/// memory budget, or loaded as a [`Model`].
pub struct Estimate {
    pub(crate) header: Header,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) levels: Vec<LevelColumns>,
}

/// A [`Level`] that is read in order.
pub(crate) struct LevelColumns {
    pub(crate) words: Column<WordId>,
    pub(crate) nodes: Column<Node>,
    pub(crate) leaves: Column<Weight>,
}

impl Counts {
    /// Smooths and prunes the counts.
    ///
    /// # Errors
    ///
    /// Nothing was counted, ready counts lack an n-gram's suffix, or a temporary file fails.
    pub fn estimate(self) -> Result<Estimate> {
        let Self { options, vocabulary, levels } = self;
        let unigrams = levels[0].counts.load(0..vocabulary.len())?;
        if vocabulary.ids().all(|word| word == WordId::START || unigrams[word.index()] == 0) {
            return Err(Error::Empty);
        }
        let closed = options.closed && unigrams[WordId::UNKNOWN.index()] == 0;
        drop(unigrams);
        let (budget, outcomes) =
            (Budget(options.memory), vocabulary.len() - 1 - usize::from(closed));
        tracing::debug!("linking the n-grams to their suffixes");
        let statistics = Statistics::new(levels, budget, outcomes)?;
        let rule = options.smoothing.rule(&statistics)?;
        let levels = weigh(statistics, &*rule, &options, closed)?;
        let header = Header {
            order: options.order,
            unit: options.unit,
            smoothing: Some(options.smoothing.to_string()),
        };
        Ok(Estimate { header, vocabulary, levels })
    }
}

/// Each order's pass gives its own probabilities, and completes the nodes of the order below.
fn weigh(
    mut statistics: Statistics,
    rule: &dyn Rule,
    options: &Options,
    closed: bool,
) -> io::Result<Vec<LevelColumns>> {
    let budget = statistics.budget;
    let least_count = |order| if order == 1 { 0 } else { options.least_count(order) };
    let (mut levels, mut probs, mut shares) = (Vec::<LevelColumns>::new(), None, Vec::new());
    for order in 1..=options.order {
        tracing::debug!(order, "smoothing");
        let (mut words, mut leaves) = (Column::new(budget), Column::new(budget));
        let mut all_words = statistics.levels[order - 1].words.cursor();
        let mut nodes = Column::new(budget);
        let mut contexts = levels.last().map(|below| {
            (
                statistics.levels[order - 2].counts.cursor(),
                below.leaves.cursor(),
                least_count(order - 1),
            )
        });
        let (least, uniform) = (least_count(order), 1.0 / statistics.outcomes as f64);
        // Most contexts were seen once, and so have the same rest as the one before.
        let mut backoff = (1.0, Weight::ONE);
        probs = statistics.derive(order, probs, uniform, |seen, probs| {
            shares.clear();
            shares.resize(probs.len(), 0.0);
            let mut rest = if probs.is_empty() { 1.0 } else { rule.share(seen, &mut shares) };
            if least > 0 {
                let dropped = shares.iter().zip(seen.counts).filter(|&(_, &count)| count < least);
                rest += dropped.map(|(share, _)| share).sum::<f64>();
            }
            let first = leaves.len() as u32;
            for (at, &word) in all_words.take(probs.len())?.iter().enumerate() {
                let never = word == WordId::START || (closed && word == WordId::UNKNOWN);
                probs[at] = if never { 0.0 } else { shares[at] + rest * probs[at] };
                if seen.counts[at] >= least {
                    if least > 0 {
                        words.push(word)?;
                    }
                    leaves.push(Weight::from_prob(probs[at]))?;
                }
            }
            if let Some((counts, weights, least)) = &mut contexts
                && counts.next()? >= *least
            {
                if rest != backoff.0 {
                    backoff = (rest, Weight::from_prob(rest));
                }
                nodes.push(Node { prob: weights.next()?, backoff: backoff.1, first })?;
            }
            Ok(())
        })?;
        if let Some(below) = levels.last_mut() {
            nodes.push(Node::last(leaves.len()))?;
            (below.nodes, below.leaves) = (nodes, Column::new(budget));
        }
        let all_words = statistics.levels[order - 1].words.take();
        statistics.release(order);
        let words = if least > 0 { words } else { all_words };
        levels.push(LevelColumns { words, nodes: Column::new(budget), leaves });
    }
    Ok(levels)
}

impl Estimate {
    /// Loads the model into memory.
    ///
    /// # Errors
    ///
    /// A temporary file fails.
    pub fn into_model(self) -> Result<Model> {
        let load = |LevelColumns { words, nodes, leaves }| {
            Ok(Level {
                words: words.into_array()?,
                nodes: nodes.into_array()?,
                leaves: leaves.into_array()?,
            })
        };
        let levels = self.levels.into_iter().map(load).collect::<Result<_>>()?;
        Ok(Model { header: self.header, vocabulary: self.vocabulary, levels })
    }
}

impl From<&Model> for Estimate {
    /// Shares the model's tables.
    fn from(model: &Model) -> Self {
        let Model { header, vocabulary, levels } = model.clone();
        let columns = |Level { words, nodes, leaves }| LevelColumns {
            words: words.into(),
            nodes: nodes.into(),
            leaves: leaves.into(),
        };
        Self { header, vocabulary, levels: levels.into_iter().map(columns).collect() }
    }
}
