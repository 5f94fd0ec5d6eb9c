//! Best tags, k-best, confidence and explanation, written once over any method's trellis.

use markov_core::LogProb;
use markov_core::trellis::{DeadEnd, Decoder, Summer};

use crate::explanation::{self, Cell};
use crate::model::TagTrellis;
use crate::{TagError, TagId, Words};

/// One way to tag a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Tagging {
    /// A tag for each word.
    pub tags: Vec<TagId>,
    /// P(tags given words).
    pub posterior: LogProb,
    /// The natural logarithm of the path's weight, which for an HMM is P(words, tags).
    pub score: f64,
}

/// What is wanted of a trellis.
#[derive(Clone, Copy, Default)]
pub(crate) enum Query {
    /// The posterior of each of `Search::tags`.
    #[default]
    Confidence,
    /// This many taggings.
    KBest(usize),
    /// This many taggings, and the cells.
    Explain(usize),
}

/// A query, the storage for answering it, and the answer.
#[derive(Default)]
pub(crate) struct Search {
    pub(crate) query: Query,
    pub(crate) tags: Vec<TagId>,
    pub(crate) confidences: Vec<f64>,
    /// The first `found` are the answer; the rest keep their storage.
    pub(crate) taggings: Vec<Tagging>,
    pub(crate) found: usize,
    pub(crate) cells: Vec<Vec<Cell>>,
    pub(crate) emissions: Vec<f64>,
    decoder: Decoder<f64>,
    summer: Summer<f64>,
}

impl Search {
    /// Answers the query for the trellis of `words`.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        words: Words<'_>,
        trellis: &impl TagTrellis,
    ) -> Result<(), TagError> {
        match self.query {
            Query::Confidence => self.confidence(trellis),
            Query::KBest(k) => self.k_best(words.len(), trellis, k),
            Query::Explain(k) => self.k_best(words.len(), trellis, k).and_then(|()| {
                self.cells =
                    explanation::cells(words.len(), trellis, &self.summer.posteriors(trellis)?);
                Ok(())
            }),
        }
        .map_err(|end| impossible(words, end))
    }

    #[inline(always)]
    fn confidence(&mut self, trellis: &impl TagTrellis) -> Result<(), DeadEnd> {
        let posteriors = self.summer.posteriors(trellis)?;
        for (column, &tag) in self.tags.iter().enumerate() {
            let states = posteriors.column(column).iter().enumerate();
            let shares =
                states.filter(|&(state, &share)| share > 0.0 && trellis.tag(column, state) == tag);
            self.confidences.push(shares.fold(0.0, |sum, (_, share)| sum + share).min(1.0));
        }
        Ok(())
    }

    #[inline(always)]
    fn k_best(&mut self, words: usize, trellis: &impl TagTrellis, k: usize) -> Result<(), DeadEnd> {
        let total = self.summer.forward(trellis)?;
        for path in self.decoder.k_best(trellis, k)? {
            let tagging = self.taggings.get_mut(self.found);
            let mut tags = tagging.map(|old| std::mem::take(&mut old.tags)).unwrap_or_default();
            tags.clear();
            tags.extend(tags_along(trellis, &path.states[..words]));
            let posterior = LogProb::from_ln((path.score - total).min(0.0));
            let tagging = Tagging { tags, posterior, score: path.score };
            match self.taggings.get_mut(self.found) {
                Some(old) => *old = tagging,
                None => self.taggings.push(tagging),
            }
            self.found += 1;
            if let Query::Explain(_) = self.query {
                let sources = [0].iter().chain(path.states);
                let arcs =
                    sources.zip(path.states).map(|(&from, &to)| (from as usize, to as usize));
                self.emissions.push(
                    arcs.enumerate()
                        .map(|(column, (from, to))| trellis.emission(column, from, to))
                        .sum(),
                );
            }
        }
        Ok(())
    }
}

/// Appends the tags of the best path through the trellis of `words`.
#[inline(always)]
pub(crate) fn best_tags(
    decoder: &mut Decoder<f64>,
    words: Words<'_>,
    trellis: &impl TagTrellis,
    tags: &mut Vec<TagId>,
) -> Result<(), TagError> {
    let path = decoder.viterbi(trellis).map_err(|end| impossible(words, end))?;
    tags.extend(tags_along(trellis, &path.states[..words.len()]));
    Ok(())
}

#[inline(always)]
fn tags_along(trellis: &impl TagTrellis, states: &[u32]) -> impl Iterator<Item = TagId> {
    states.iter().enumerate().map(|(column, &state)| trellis.tag(column, state as usize))
}

#[cold]
fn impossible(words: Words<'_>, end: DeadEnd) -> TagError {
    let position = end.column.min(words.len() - 1);
    TagError::Impossible { position, word: words.get(position).into() }
}
