//! Linking each n-gram to its suffix: the n-gram that remains without its first word.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use markov_core::huge_pages;

use crate::WordId;
use crate::count::CountLevel;
use crate::error::{Error, Result};
use crate::search::{BATCH, Followers, Search};
use crate::spill::{Budget, Column, Part, route};

pub(crate) struct Links {
    /// For each order from 2, where each n-gram's suffix stands in the order below.
    pub(crate) suffixes: Vec<Column<u32>>,
    /// For each order but the highest, how many different words come before each n-gram.
    pub(super) predecessors: Vec<Column<u32>>,
}

/// Where is the n-gram that adds `word` to the one at `context`?
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Question {
    context: u32,
    word: WordId,
}

impl Links {
    pub(crate) fn new(levels: &[CountLevel], budget: Budget) -> Result<Self> {
        let mut links = Self { suffixes: Vec::new(), predecessors: Vec::new() };
        let vocabulary = levels[0].words.len();
        let mut root = Column::new(budget);
        root.push(vocabulary as u32)?;
        for depth in 1..levels.len() {
            let (below, level) = (&levels[depth - 1], &levels[depth]);
            let table = Table {
                order: depth,
                followers: depth.checked_sub(2).map_or(&root, |depth| &levels[depth].followers),
                words: &below.words,
                vocabulary,
            };
            let questions = || questions(below, links.suffixes.last(), level);
            let (mut predecessors, windows) = (Column::new(budget), table.windows(budget)?);
            let context = |question: Question| question.context as usize;
            let suffixes =
                route(budget, questions, context, &windows, |contexts, asked, answers| {
                    table.answer(contexts, asked, answers, &mut predecessors)
                })?;
            links.suffixes.push(suffixes);
            links.predecessors.push(predecessors);
        }
        Ok(links)
    }
}

/// An n-gram's suffix is its last word after the suffix of its context.
fn questions<'a>(
    contexts: &'a CountLevel,
    context_suffixes: Option<&'a Column<u32>>,
    level: &'a CountLevel,
) -> impl Iterator<Item = Part<'a, Question>> {
    let (mut followers, mut left, mut context) = (contexts.followers.cursor(), 0, 0);
    let mut suffixes = context_suffixes.map(Column::cursor);
    level.words.parts().map(move |words| {
        let words = words?;
        let mut questions = Vec::with_capacity(words.len());
        for &word in &*words {
            while left == 0 {
                left = followers.next()?;
                context = suffixes.as_mut().map_or(Ok(0), |suffixes| suffixes.next())?;
            }
            left -= 1;
            questions.push(Question { context, word });
        }
        Ok(questions.into())
    })
}

/// The order in which suffixes are looked for.
struct Table<'a> {
    order: usize,
    /// How many of `words` belong to each context.
    followers: &'a Column<u32>,
    words: &'a Column<WordId>,
    vocabulary: usize,
}

impl Table<'_> {
    /// Cuts the contexts into runs that fit the budget along with their followers.
    fn windows(&self, budget: Budget) -> io::Result<Vec<usize>> {
        let room = budget.window(self.words.len() + self.followers.len(), 2 * size_of::<u32>());
        let (mut bounds, mut used, mut followers) = (vec![0], 0, self.followers.cursor());
        for context in 0..self.followers.len() {
            if used >= room {
                bounds.push(context);
                used = 0;
            }
            used += 1 + followers.next()? as usize;
        }
        bounds.push(self.followers.len());
        Ok(bounds)
    }

    /// Answers the questions about one run of contexts, and counts how often each of their
    /// followers was the answer.
    fn answer(
        &self,
        contexts: Range<usize>,
        questions: &mut dyn Iterator<Item = Part<'_, Question>>,
        answers: &mut Column<u32>,
        predecessors: &mut Column<u32>,
    ) -> Result<()> {
        let (first_context, first) = (contexts.start, predecessors.len());
        let (mut starts, mut total) = (huge_pages::with_capacity(contexts.len() + 1), 0);
        starts.push(0);
        starts.extend(self.followers.load(contexts)?.iter().map(|followers| {
            total += followers;
            total
        }));
        let words = self.words.load(first..first + total as usize)?;
        let followers = Followers::new(&words, self.vocabulary);
        let mut tally = huge_pages::filled(0, words.len());
        let (mut searches, mut found) = (Vec::new(), Vec::new());
        for part in questions {
            let part = part?;
            searches.clear();
            searches.extend(part.iter().map(|&Question { context, word }| {
                let context = context as usize - first_context;
                Search { start: starts[context], end: starts[context + 1], word }
            }));
            found.resize(part.len(), 0);
            for (searches, found) in searches.chunks(BATCH).zip(found.chunks_mut(BATCH)) {
                followers.find_all(searches, found);
            }
            for place in &mut found {
                *tally.get_mut(*place as usize).ok_or(Error::MissingSuffix(self.order + 1))? += 1;
                *place += first as u32;
            }
            answers.extend(&found)?;
        }
        Ok(predecessors.extend(&tally)?)
    }
}
