//! Comparing a tagger's answers with gold tags.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use markov_core::{Alphabet, LabelScore};

/// Confidences are compared with accuracy in this many bins of equal width.
const BINS: usize = 10;

/// Confidences are summed as whole numbers of steps, so that their order does not matter.
const STEPS: f64 = (1_u64 << 32) as f64;

/// How many tokens there were, and how many were right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// The tokens.
    pub tokens: u64,
    /// Those with the right tag.
    pub correct: u64,
}

impl Score {
    /// The share that is right, from 0 to 1, unless there are no tokens.
    pub fn accuracy(self) -> Option<f64> {
        (self.tokens > 0).then(|| self.correct as f64 / self.tokens as f64)
    }

    pub(crate) fn add(&mut self, correct: bool) {
        self.tokens += 1;
        self.correct += u64::from(correct);
    }
}

/// One kind of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Confusion<'a> {
    /// The right tag.
    pub gold: &'a str,
    /// The tag that was given instead.
    pub predicted: &'a str,
    /// How often.
    pub count: u64,
}

/// Running totals of a tagger's answers against gold tags; see [`Evaluator`](crate::Evaluator).
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// Over words that training met.
    pub known: Score,
    /// Over all other words.
    pub unknown: Score,
    /// Over whole sentences, which count as right if every tag is.
    pub sentences: Score,
    /// The sentences that an unsmoothed model could not tag. Their words count as tagged `_`.
    pub impossible_sentences: u64,
    /// The tagger's tags under their own numbers, then the gold tags that it lacks.
    pub(crate) tags: Alphabet,
    /// For each gold tag, how often each tag was given.
    pub(crate) counts: Vec<BTreeMap<u32, u64>>,
    /// Each bin's sum of confidences, less its number of right answers, in steps.
    pub(crate) overconfidence: Option<[i128; BINS]>,
}

impl Evaluation {
    /// Over all tokens.
    pub fn overall(&self) -> Score {
        let (known, unknown) = (self.known, self.unknown);
        Score { tokens: known.tokens + unknown.tokens, correct: known.correct + unknown.correct }
    }

    /// Every tag that is gold or was given, the commonest gold tags first.
    pub fn by_tag(&self) -> Vec<(&str, LabelScore)> {
        let mut scores: Vec<_> =
            self.tags.names().map(|tag| (tag, LabelScore::default())).collect();
        for (gold, predicted, count) in self.cells() {
            scores[gold as usize].1.gold += count;
            scores[gold as usize].1.correct += if gold == predicted { count } else { 0 };
            scores[predicted as usize].1.predicted += count;
        }
        scores.retain(|(_, score)| score.gold + score.predicted > 0);
        scores.sort_by_key(|&(tag, score)| (Reverse(score.gold), tag));
        scores
    }

    /// Every kind of mistake, the commonest first.
    pub fn confusions(&self) -> Vec<Confusion<'_>> {
        let named = |(gold, predicted, count)| Confusion {
            gold: self.tags.name(gold),
            predicted: self.tags.name(predicted),
            count,
        };
        let mut confusions: Vec<_> =
            self.cells().filter(|cell| cell.0 != cell.1).map(named).collect();
        confusions.sort_by_key(|mistake| (Reverse(mistake.count), mistake.gold, mistake.predicted));
        confusions
    }

    /// The expected calibration error, from 0 to 1: the mean gap between confidence and accuracy
    /// over ten bins of confidence, each weighted by its tokens. `None` unless it was measured.
    pub fn calibration_error(&self) -> Option<f64> {
        let gaps: i128 = self.overconfidence?.iter().map(|gap| gap.abs()).sum();
        Some(gaps as f64 / STEPS / self.overall().tokens.max(1) as f64)
    }

    /// Counts one token, and returns whether it was right.
    pub(crate) fn record(
        &mut self,
        gold: u32,
        predicted: u32,
        known: bool,
        confidence: Option<f64>,
    ) -> bool {
        let correct = gold == predicted;
        if known { &mut self.known } else { &mut self.unknown }.add(correct);
        self.counts.resize(self.tags.len(), BTreeMap::new());
        *self.counts[gold as usize].entry(predicted).or_default() += 1;
        if let Some(confidence) = confidence {
            let bin = ((confidence * BINS as f64) as usize).min(BINS - 1);
            self.overconfidence.get_or_insert_default()[bin] +=
                i128::from(((confidence - f64::from(u8::from(correct))) * STEPS) as i64);
        }
        correct
    }

    /// Adds the totals of other sentences.
    pub(crate) fn merge(&mut self, other: &Self) {
        let ids: Vec<_> = other.tags.names().map(|tag| self.tags.intern(tag)).collect();
        self.counts.resize(self.tags.len(), BTreeMap::new());
        for (gold, predicted, count) in other.cells() {
            let row = &mut self.counts[ids[gold as usize] as usize];
            *row.entry(ids[predicted as usize]).or_default() += count;
        }
        let scores = [&mut self.known, &mut self.unknown, &mut self.sentences];
        for (score, more) in scores.into_iter().zip([other.known, other.unknown, other.sentences]) {
            score.tokens += more.tokens;
            score.correct += more.correct;
        }
        self.impossible_sentences += other.impossible_sentences;
        for (bin, gap) in other.overconfidence.into_iter().flatten().enumerate() {
            self.overconfidence.get_or_insert_default()[bin] += gap;
        }
    }

    fn cells(&self) -> impl Iterator<Item = (u32, u32, u64)> {
        let rows = (0..).zip(&self.counts);
        rows.flat_map(|(gold, row)| {
            row.iter().map(move |(&predicted, &count)| (gold, predicted, count))
        })
    }
}
