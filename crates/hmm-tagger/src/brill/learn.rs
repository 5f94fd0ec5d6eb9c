//! Learning rules greedily. Each rule's gain is kept up to date as tags change, as in Ngai and
//! Florian's fast transformation-based learning, so no round goes over the corpus again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use markov_core::Alphabet;

use super::rule::{ABSENT, REACH, Rule, TEMPLATES, Token, VALUE_BITS};
use crate::rows::Rows;
use crate::shape::Shape;
use crate::tally::{Tally, Weighted};
use crate::{Corpus, MAX_TAGS, Score, TagId};

/// Each part of the corpus is first tagged by the other parts, so that rules meet unknown words
/// and mistakes as often as they will in new text.
const FOLDS: usize = 10;

/// A rule must mend this many more tags than it breaks.
const LEAST_GAIN: i32 = 2;

const TAG_BITS: u32 = MAX_TAGS.ilog2();

/// A rule in 64 bits. Among rules of equal gain the lowest wins, which has the simplest template.
fn pack(Rule { template, from, to, values }: Rule) -> u64 {
    let tags = (u64::from(template) << TAG_BITS | u64::from(from.0)) << TAG_BITS | u64::from(to.0);
    values.into_iter().fold(tags, |key, value| key << VALUE_BITS | u64::from(value))
}

fn unpack(key: u64) -> Rule {
    let value = |place: u32| (key >> (place * VALUE_BITS)) as u32 & ABSENT;
    let tags = key >> (2 * VALUE_BITS);
    let tag = |place: u32| TagId((tags >> (place * TAG_BITS)) as u16 % MAX_TAGS as u16);
    Rule {
        template: (tags >> (2 * TAG_BITS)) as u8,
        from: tag(1),
        to: tag(0),
        values: [value(1), value(0)],
    }
}

/// The corpus as it is tagged so far, its sentences parted by padding.
struct Text {
    tokens: Vec<Token>,
    gold: Vec<TagId>,
    /// The tags that each token can take; none for padding.
    choices: Rows<TagId>,
    /// For each tag, the tokens that can take it.
    takers: Rows<u32>,
}

impl Text {
    fn new(corpus: &Corpus, unknown: &[Weighted], affixes: &mut Alphabet) -> Self {
        let (tokens, gold, choices, takers) = Default::default();
        let (mut text, mut lower) = (Self { tokens, gold, choices, takers }, String::new());
        let shapes: Vec<_> = corpus.words.names().map(Shape::of).collect();
        text.pad();
        for fold in 0..FOLDS {
            let [first, last] = [fold, fold + 1].map(|fold| fold * corpus.sentence_count() / FOLDS);
            let others = (0..corpus.bounds[first]).chain(corpus.bounds[last]..corpus.tokens.len());
            let ones = others.map(|at| (corpus.tokens[at], Weighted::new(corpus.labels[at], 1.0)));
            let counts = Tally::by_row(corpus.words.len(), corpus.tags.len(), ones);
            let tag_of =
                |word: &str| Some(counts.row(corpus.words.id(word)? as usize).first()?.tag);
            for sentence in corpus.ranges().take(last).skip(first) {
                for (&word, &gold) in
                    corpus.tokens[sentence.clone()].iter().zip(&corpus.labels[sentence])
                {
                    let (token, row) = match counts.row(word as usize) {
                        [] => {
                            let (word, affix) =
                                (corpus.words.name(word), |text: &str| Some(affixes.intern(text)));
                            (
                                Token::unknown(word, unknown[0].tag, &mut lower, tag_of, affix),
                                unknown,
                            )
                        }
                        row => (Token::known(word, shapes[word as usize], row[0].tag), row),
                    };
                    text.push(token, gold, row);
                }
                text.pad();
            }
        }
        let takers = (0..).zip(text.choices.iter()).filter(|(_, tags)| tags.len() > 1);
        let takers = takers.flat_map(|(at, tags)| tags.iter().map(move |&tag| (tag.into(), at)));
        Self { takers: Rows::grouped(corpus.tags.len(), takers), ..text }
    }

    fn push(&mut self, token: Token, gold: TagId, choices: &[Weighted]) {
        self.tokens.push(token);
        self.gold.push(gold);
        self.choices.push(choices.iter().map(|choice| choice.tag));
    }

    fn pad(&mut self) {
        (0..REACH).for_each(|_| self.push(Token::OUTSIDE, TagId(0), &[]));
    }

    fn is_right(&self, position: usize) -> bool {
        self.tokens[position].tag() == self.gold[position]
    }

    /// Visits each rule, of the templates in the mask, that would mend this token's tag or, if
    /// that is right, break it.
    #[inline]
    fn rules_at(&self, position: usize, templates: u64, mut visit: impl FnMut(u64)) {
        let (from, gold, choices) =
            (self.tokens[position].tag(), self.gold[position], self.choices.row(position));
        let targets = choices.iter().filter(|&&to| to != from && (from == gold || to == gold));
        if targets.clone().next().is_none() {
            return;
        }
        for (template, tests) in
            (0..).zip(TEMPLATES).filter(|(template, _)| templates >> template & 1 == 1)
        {
            let mut offer = |values| {
                targets.clone().for_each(|&to| visit(pack(Rule { template, from, to, values })))
            };
            for first in tests[0].values(&self.tokens, position) {
                match tests.get(1) {
                    Some(test) => test
                        .values(&self.tokens, position)
                        .for_each(|second| offer([first, second])),
                    None => offer([first, 0]),
                }
            }
        }
    }

    fn matches(&self, rule: Rule) -> impl Iterator<Item = usize> {
        let takers = self.takers.row(rule.to.index()).iter().map(|&at| at as usize);
        takers.filter(move |&at| self.tokens[at].tag() == rule.from && rule.holds(&self.tokens, at))
    }
}

/// Only rules that mend something are tracked. One that joins late has its harm counted when it
/// first looks the best.
#[derive(Clone, Copy)]
struct Gain {
    net: i32,
    counts_harm: bool,
}

pub(super) struct Learner {
    text: Text,
    gains: HashMap<u64, Gain>,
    /// Holds each useful rule under its gain or a higher one.
    queue: BinaryHeap<(i32, Reverse<u64>)>,
}

impl Learner {
    /// `unknown` has the tags of unknown words. Numbers the affixes that rules may name in `affixes`.
    pub(super) fn new(corpus: &Corpus, unknown: &[Weighted], affixes: &mut Alphabet) -> Self {
        let text = Text::new(corpus, unknown, affixes);
        let mut gains = HashMap::<u64, Gain>::default();
        for position in (0..text.tokens.len()).filter(|&at| !text.is_right(at)) {
            text.rules_at(position, !0, |rule| {
                gains.entry(rule).or_insert(Gain { net: 0, counts_harm: true }).net += 1
            });
        }
        // Most rules mend one tag. They wait in a map of their own, which keeps this one in cache.
        let mut useful: HashMap<_, _> =
            gains.extract_if(|_, gain| gain.net >= LEAST_GAIN).collect();
        for position in (0..text.tokens.len()).filter(|&at| text.is_right(at)) {
            text.rules_at(position, !0, |rule| {
                useful.get_mut(&rule).into_iter().for_each(|gain| gain.net -= 1)
            });
        }
        let queue = useful
            .iter()
            .map(|(&rule, gain)| (gain.net, Reverse(rule)))
            .filter(|entry| entry.0 >= LEAST_GAIN)
            .collect();
        gains.values_mut().for_each(|gain| gain.counts_harm = false);
        gains.extend(useful);
        Self { text, gains, queue }
    }

    /// How often each word now has the right tag, and then unknown words.
    pub(super) fn scores(&self, corpus: &Corpus) -> Vec<Score> {
        let (text, mut scores) = (&self.text, vec![Score::default(); corpus.words.len() + 1]);
        let places = (0..text.tokens.len()).filter(|&at| !text.choices.row(at).is_empty());
        for (at, &word) in places.zip(&corpus.tokens) {
            let row = if text.tokens[at].is_unknown() { corpus.words.len() } else { word as usize };
            scores[row].add(text.is_right(at));
        }
        scores
    }

    fn best(&mut self) -> Option<(Rule, i32)> {
        loop {
            let (queued, Reverse(key)) = self.queue.pop()?;
            let (rule, gain) = (unpack(key), self.gains.get_mut(&key)?);
            if !gain.counts_harm {
                gain.net -=
                    self.text.matches(rule).filter(|&at| self.text.is_right(at)).count() as i32;
                gain.counts_harm = true;
            }
            if gain.net == queued {
                return Some((rule, queued));
            }
            if (LEAST_GAIN..queued).contains(&gain.net) {
                self.queue.push((gain.net, Reverse(key)));
            }
        }
    }

    fn apply(&mut self, rule: Rule) {
        let changed: Vec<_> = self.text.matches(rule).collect();
        let mut touched = Vec::new();
        for offset in -(REACH as isize)..=REACH as isize {
            let sees = |template: &usize| {
                offset == 0 || TEMPLATES[*template].iter().any(|test| test.sees_tag_at(-offset))
            };
            let templates =
                (0..TEMPLATES.len()).filter(sees).fold(0, |mask, template| mask | 1 << template);
            touched.extend(changed.iter().map(|at| (at.wrapping_add_signed(offset), templates)));
        }
        touched.sort_unstable();
        touched.dedup_by(|later, kept| {
            kept.1 |= if later.0 == kept.0 { later.1 } else { 0 };
            later.0 == kept.0
        });
        let mut risen = Vec::new();
        self.count(&touched, -1, &mut risen);
        changed.iter().for_each(|&at| self.text.tokens[at].set_tag(rule.to));
        self.count(&touched, 1, &mut risen);
        risen.sort_unstable();
        risen.dedup();
        let entries = risen.into_iter().map(|rule| (self.gains[&rule].net, Reverse(rule)));
        self.queue.extend(entries.filter(|entry| entry.0 >= LEAST_GAIN));
    }

    /// Adds or, for a `sign` of -1, takes back what these tokens mean for each rule's gain.
    fn count(&mut self, touched: &[(usize, u64)], sign: i32, risen: &mut Vec<u64>) {
        for &(position, templates) in touched {
            let is_right = self.text.is_right(position);
            self.text.rules_at(position, templates, |rule| {
                let (gain, change) = if is_right {
                    (self.gains.get_mut(&rule).filter(|gain| gain.counts_harm), -sign)
                } else {
                    (
                        Some(self.gains.entry(rule).or_insert(Gain { net: 0, counts_harm: false })),
                        sign,
                    )
                };
                if let Some(gain) = gain {
                    gain.net += change;
                    risen.extend((change > 0 && gain.net >= LEAST_GAIN).then_some(rule));
                }
            });
        }
    }
}

/// Yields the rules in order, each the best once those before it have been applied.
impl Iterator for Learner {
    type Item = Rule;

    fn next(&mut self) -> Option<Rule> {
        let (rule, gain) = self.best()?;
        tracing::trace!(gain, ?rule);
        self.apply(rule);
        Some(rule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::random_corpus;

    #[test]
    fn each_rule_is_the_best_by_a_full_recount() {
        let corpus = random_corpus(1, 120).ranked();
        let unknown: Vec<_> = corpus.tags.ids().map(|tag| Weighted::new(tag, 1.0)).collect();
        let mut learner = Learner::new(&corpus, &unknown, &mut Alphabet::new());
        let right =
            |text: &Text| (0..text.tokens.len()).filter(|&at| text.is_right(at)).count() as i32;
        for _ in 0..15 {
            let (text, mut gains) = (&learner.text, HashMap::<u64, i32>::default());
            for position in 0..text.tokens.len() {
                let change = if text.is_right(position) { -1 } else { 1 };
                text.rules_at(position, !0, |rule| *gains.entry(rule).or_default() += change);
            }
            let (best, before) =
                (gains.into_iter().map(|(rule, gain)| (gain, Reverse(rule))).max(), right(text));
            let (rule, gain) = learner.best().unwrap();
            assert_eq!(Some((gain, Reverse(pack(rule)))), best);
            learner.apply(rule);
            assert_eq!(right(&learner.text), before + gain);
        }
    }
}
