//! Counted n-grams as a tree, stored one order at a time.

use std::io;

use crate::error::{Result, within};
use crate::search::ABSENT;
use crate::spill::{Budget, Column};
use crate::{MAX_ORDER, Options, Vocabulary, WordId};

/// The n-grams of one order, sorted. The first order has every word, seen or not.
pub(crate) struct CountLevel {
    /// Each n-gram's last word.
    pub(crate) words: Column<WordId>,
    pub(crate) counts: Column<u64>,
    /// How many n-grams of the next order start with each; empty for the highest order.
    pub(crate) followers: Column<u32>,
}

/// How often each n-gram of each order was seen.
pub struct Counts {
    pub(crate) options: Options,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) levels: Vec<CountLevel>,
}

impl Counts {
    /// The words, numbered as they are in the n-grams and will be in the model.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Gives `each` every n-gram that was seen and its count, each before its extensions.
    ///
    /// # Errors
    ///
    /// A temporary file fails.
    pub fn for_each(&self, mut each: impl FnMut(&[WordId], u64)) -> Result<()> {
        Ok(walk(&self.levels, |ngram, count| {
            each(ngram, count);
            Ok(())
        })?)
    }
}

/// Visits the n-grams that were seen, depth first.
pub(super) fn walk(
    levels: &[CountLevel],
    mut visit: impl FnMut(&[WordId], u64) -> io::Result<()>,
) -> io::Result<()> {
    let cursors =
        levels.iter().map(|at| (at.words.cursor(), at.counts.cursor(), at.followers.cursor()));
    let mut cursors: Vec<_> = cursors.collect();
    let (mut path, mut left, mut depth) = ([WordId::UNKNOWN; MAX_ORDER], [0; MAX_ORDER], 0);
    left[0] = levels[0].words.len() as u32;
    while left[0] > 0 || depth > 0 {
        if left[depth] == 0 {
            depth -= 1;
            continue;
        }
        let (words, counts, followers) = &mut cursors[depth];
        left[depth] -= 1;
        path[depth] = words.next()?;
        if let count @ 1.. = counts.next()? {
            visit(&path[..=depth], count)?;
        }
        if depth + 1 < levels.len() {
            depth += 1;
            left[depth] = followers.next()?;
        }
    }
    Ok(())
}

/// Builds the tree from sorted rows. An n-gram's count is that of its own rows or the sum of its
/// followers' counts, whichever is more, so rows need not be given for prefixes.
pub(super) struct TreeBuilder {
    levels: Vec<CountLevel>,
    vocabulary: usize,
    /// The prefixes of the last row, of which the first `depth` are in use.
    open: [Open; MAX_ORDER],
    depth: usize,
}

#[derive(Clone, Copy, Default)]
struct Open {
    word: WordId,
    followers: u32,
    own: u64,
    below: u64,
}

impl TreeBuilder {
    pub(super) fn new(order: usize, vocabulary: usize, budget: Budget) -> Self {
        let level = |_| CountLevel {
            words: Column::new(budget),
            counts: Column::new(budget),
            followers: Column::new(budget),
        };
        let levels = (0..order).map(level).collect();
        Self { levels, vocabulary, open: Default::default(), depth: 0 }
    }

    #[inline]
    pub(super) fn add(&mut self, row: &[WordId], count: u64) -> io::Result<()> {
        let shared = self.open[..self.depth].iter().zip(row);
        let shared = shared.take_while(|&(open, &word)| open.word == word).count();
        self.close_down_to(shared)?;
        if shared == 0 {
            self.add_unseen_words_before(row[0].index())?;
        }
        for (open, &word) in self.open.iter_mut().zip(row).skip(shared) {
            *open = Open { word, ..Open::default() };
        }
        self.depth = row.len();
        self.open[row.len() - 1].own += count;
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Vec<CountLevel>> {
        self.close_down_to(0)?;
        self.add_unseen_words_before(self.vocabulary)?;
        for level in &self.levels {
            within(level.words.len() as u64, u64::from(ABSENT - 1), "n-grams of one order")?;
        }
        Ok(self.levels)
    }

    #[inline]
    fn close_down_to(&mut self, kept: usize) -> io::Result<()> {
        for depth in (kept..self.depth).rev() {
            let count = self.store(depth, self.open[depth])?;
            if let Some(parent) = self.open.get_mut(depth.wrapping_sub(1)) {
                parent.followers += 1;
                parent.below += count;
            }
        }
        Ok(())
    }

    fn add_unseen_words_before(&mut self, word: usize) -> io::Result<()> {
        for unseen in self.levels[0].words.len()..word {
            self.store(0, Open { word: WordId(unseen as u32), ..Open::default() })?;
        }
        Ok(())
    }

    #[inline]
    fn store(&mut self, depth: usize, open: Open) -> io::Result<u64> {
        let (highest, count) = (depth + 1 == self.levels.len(), open.own.max(open.below));
        let level = &mut self.levels[depth];
        level.words.push(open.word)?;
        level.counts.push(count)?;
        if !highest {
            level.followers.push(open.followers)?;
        }
        Ok(count)
    }
}
