//! What comes next.

use std::ops::Range;

use markov_core::LogProb;

use super::{Context, Model, Node};
use crate::WordId;
use crate::weight::{Total, Weight};

impl Model {
    /// The probability of each word after `context`, at the word's [index](WordId::index).
    pub fn distribution(&self, context: Context) -> Vec<f64> {
        self.scores(context).into_iter().map(Total::prob).collect()
    }

    /// The `k` likeliest words after `context`, likeliest first. Ties go by the words' bytes, and
    /// impossible words are left out.
    pub fn top(&self, context: Context, k: usize) -> Vec<(WordId, LogProb)> {
        let scored =
            self.vocabulary.ids().zip(self.scores(context).into_iter().map(Total::log_prob));
        let mut scored: Vec<_> = scored.filter(|(_, score)| score.is_possible()).collect();
        let name = |word| self.vocabulary.bytes(word);
        let likelier = |one: &(WordId, LogProb), other: &(WordId, LogProb)| {
            other.1.ln().total_cmp(&one.1.ln()).then_with(|| name(one.0).cmp(name(other.0)))
        };
        if k < scored.len() {
            scored.select_nth_unstable_by(k, likelier);
            scored.truncate(k);
        }
        scored.sort_unstable_by(likelier);
        scored
    }

    /// The words that can follow `context`, in order, with their probabilities. Where nothing
    /// backs off, the time goes by their number and not by the vocabulary's size.
    pub(crate) fn possible(&self, context: Context) -> Vec<(WordId, f64)> {
        let (depth, level) = (context.words(), &self.levels[context.words()]);
        let mut choices: Vec<_> = match self.listed(context, depth) {
            (Weight::NEVER, places) => places
                .filter_map(|at| Some((level.words[at as usize], level.prob(at)?.wide().prob())))
                .collect(),
            _ => self.vocabulary.ids().zip(self.distribution(context)).collect(),
        };
        choices.retain(|&(word, prob)| prob > 0.0 && word.index() < self.vocabulary.len());
        choices
    }

    /// Each order overwrites the scores of the words that it lists.
    fn scores(&self, context: Context) -> Vec<Total> {
        let mut scores = vec![Weight::NEVER.wide(); self.vocabulary.len()];
        for (depth, level) in self.levels.iter().enumerate() {
            let longer =
                (depth + 1..self.order()).map(|depth| self.listed(context, depth).0.wide());
            let backoff: Total = longer.sum();
            for place in self.listed(context, depth).1 {
                if let Some(score) = scores.get_mut(level.words[place as usize].index()) {
                    *score = level.prob(place).unwrap_or(Weight::NEVER).wide() + backoff;
                }
            }
        }
        scores
    }

    /// The backoff weight of the last `depth` words of `context`, and where their followers stand.
    #[inline]
    pub(super) fn listed(&self, context: Context, depth: usize) -> (Weight, Range<u32>) {
        let length = self.levels[depth].words.len() as u32;
        let Some(below) = depth.checked_sub(1) else { return (Weight::ONE, 0..length) };
        let (backoff, search) =
            Node::after(&self.levels[below].nodes, context.places[below], WordId::UNKNOWN);
        (backoff, search.start.min(length)..search.end.min(length))
    }
}
