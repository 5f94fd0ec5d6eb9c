//! Linking each n-gram to its suffix: the n-gram that remains without its first word.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::WordId;
use crate::count::CountLevel;
use crate::error::{Error, Result};
use crate::search::{BATCH, Followers, Search};
use crate::spill::{Budget, Column, route};

pub(super) struct Links {
    /// For each order from 2, where each n-gram's suffix stands in the order below.
    pub(super) suffixes: Vec<Column<u32>>,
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
    pub(super) fn new(levels: &[CountLevel], budget: Budget) -> Result<Self> {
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
            let questions = questions(below, links.suffixes.last(), level, budget)?;
            let mut predecessors = Column::new(budget);
            let answer = |contexts, questions: &_, answers: &mut _| {
                table.answer(contexts, questions, answers, &mut predecessors)
            };
            let context = |question: Question| question.context as usize;
            let suffixes = route(budget, &questions, context, &table.windows(budget)?, answer)?;
            links.suffixes.push(suffixes);
            links.predecessors.push(predecessors);
        }
        Ok(links)
    }
}

/// An n-gram's suffix is its last word after the suffix of its context.
fn questions(
    contexts: &CountLevel,
    context_suffixes: Option<&Column<u32>>,
    level: &CountLevel,
    budget: Budget,
) -> io::Result<Column<Question>> {
    let (mut questions, mut words) = (Column::new(budget), level.words.cursor());
    let mut suffixes = context_suffixes.map(Column::cursor);
    for part in contexts.followers.parts() {
        for &followers in &*part? {
            let context = suffixes.as_mut().map_or(Ok(0), |suffixes| suffixes.next())?;
            for &word in words.take(followers as usize)? {
                questions.push(Question { context, word })?;
            }
        }
    }
    Ok(questions)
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
        questions: &Column<Question>,
        answers: &mut Column<u32>,
        predecessors: &mut Column<u32>,
    ) -> Result<()> {
        let (first_context, first) = (contexts.start, predecessors.len());
        let (mut starts, mut total) = (vec![0], 0);
        starts.extend(self.followers.load(contexts)?.iter().map(|followers| {
            total += followers;
            total
        }));
        let words = self.words.load(first..first + total as usize)?;
        let followers = Followers::new(&words, self.vocabulary);
        let (mut tally, mut searches, mut found) = (vec![0; words.len()], Vec::new(), Vec::new());
        for part in questions.parts() {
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
