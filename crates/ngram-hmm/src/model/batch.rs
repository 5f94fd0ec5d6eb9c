//! Scoring much text at once, an order at a time, so that the waits for memory overlap.

use std::ops::Range;

use markov_core::io::words::{Text, lines};
use markov_core::io::{Block, FileError, composed};

use super::{Model, Node};
use crate::WordId;
use crate::error::Result;
use crate::search::{ABSENT, BATCH, Search, prefetch};
use crate::weight::{Total, Weight};

/// Lines of text as numbers.
#[derive(Default)]
pub(crate) struct Batch {
    /// The sentences end to end, each between its markers.
    pub(crate) words: Vec<WordId>,
    /// Where each line's words and `</s>` stand, and whether it is blank.
    pub(crate) lines: Vec<(Range<usize>, bool)>,
    found: Vec<WordId>,
    ends: Vec<usize>,
}

impl Batch {
    /// Takes lines. At a bad one it keeps those before, and gives the error.
    pub(crate) fn fill<'a>(
        &mut self,
        model: &Model,
        lines: impl Iterator<Item = Text<'a>>,
    ) -> Result<()> {
        self.fill_from::<false>(model, lines)
    }

    /// Takes texts in which markers mean nothing.
    pub(crate) fn fill_plain<'a>(&mut self, model: &Model, texts: impl Iterator<Item = &'a str>) {
        // Only a marker can make a line bad.
        let _ = self.fill_from::<true>(model, texts.map(Text::from));
    }

    fn fill_from<'a, const PLAIN: bool>(
        &mut self,
        model: &Model,
        lines: impl Iterator<Item = Text<'a>>,
    ) -> Result<()> {
        let Self { words, lines: spans, found, ends } = self;
        words.clear();
        spans.clear();
        ends.clear();
        let mut finder = model.vocabulary.finder(WordId::UNKNOWN, found);
        for line in lines {
            let add = |name| finder.push(name);
            if PLAIN {
                model.unit().split_plain(line, add)
            } else {
                model.unit().split_text(line, add)
            }
            ends.push(finder.len());
        }
        finder.flush();
        let mut start = 0;
        for &end in &*ends {
            let sentence = WordId::unmarked(&found[start..end])?;
            words.push(WordId::START);
            spans.push((words.len()..words.len() + sentence.len() + 1, start == end));
            words.extend_from_slice(sentence);
            words.push(WordId::END);
            start = end;
        }
        Ok(())
    }

    /// Like [`fill`](Self::fill), with the error's place.
    pub(crate) fn fill_block(&mut self, model: &Model, block: &Block) -> Result<(), FileError> {
        let text = composed(&block.text);
        let filled = self.fill(model, lines(&text).map(|line| Text::part_of(&text, line)));
        filled.map_err(|error| {
            FileError::at(&block.source, block.first_line + self.lines.len() as u64, error)
        })
    }
}

/// The scratch space of the passes.
#[derive(Default)]
pub(crate) struct Passes {
    /// Each word's longest n-gram's probability, and the backoff weights of the longer contexts.
    probs: Vec<Weight>,
    scores: Vec<Total>,
    /// The positions at which an n-gram of the current order ends, and its place.
    matched: Vec<(u32, u32)>,
}

impl Passes {
    /// The score of each of `words`, given those before it back to the last `<s>`.
    pub(crate) fn run(&mut self, model: &Model, words: &[WordId]) -> &[Total] {
        let Self { probs, scores, matched } = self;
        probs.clear();
        scores.clear();
        matched.clear();
        probs.resize(words.len(), Weight::NEVER);
        scores.resize(words.len() + 1, Total::default());
        matched.extend(words.iter().zip(0..).map(|(word, at)| (at, word.0)));
        let (mut searches, mut positions, mut found) =
            ([Search::default(); BATCH + 1], [0; BATCH + 1], [0; BATCH]);
        for pair in model.levels.windows(2) {
            let (nodes, followers, mut kept) = (&*pair[0].nodes, model.followers(&pair[1]), 0);
            for start in (0..matched.len()).step_by(BATCH) {
                let mut count = 0;
                for index in start..matched.len().min(start + BATCH) {
                    if let Some(&(_, ahead)) = matched.get(index + BATCH / 2) {
                        Node::prefetch(nodes, ahead);
                    }
                    let (at, place) = matched[index];
                    let word = words.get(at as usize + 1).copied().unwrap_or(WordId::START);
                    let (backoff, search) = Node::after(nodes, place, word);
                    probs[at as usize] =
                        nodes.get(place as usize).map_or(Weight::NEVER, |node| node.prob);
                    scores[at as usize + 1] += backoff.wide();
                    (searches[count], positions[count]) = (search, at + 1);
                    count += usize::from((search.start < search.end) & (word != WordId::START));
                }
                followers.find_all(&searches[..count], &mut found[..count]);
                for (&at, &place) in positions.iter().zip(&found[..count]) {
                    matched[kept] = (at, place);
                    kept += usize::from(place != ABSENT);
                }
            }
            matched.truncate(kept);
            matched.iter().for_each(|&(at, _)| scores[at as usize] = Total::default());
        }
        let leaves = &*model.levels[model.order() - 1].leaves;
        for (index, &(at, place)) in matched.iter().enumerate() {
            prefetch(leaves, matched.get(index + BATCH / 4).map_or(0, |ahead| ahead.1 as usize));
            probs[at as usize] = leaves.get(place as usize).copied().unwrap_or(Weight::NEVER);
        }
        scores.iter_mut().zip(&*probs).for_each(|(score, prob)| *score += prob.wide());
        scores
    }
}
