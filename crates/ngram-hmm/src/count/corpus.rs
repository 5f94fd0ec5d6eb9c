//! Sentences and ready counts as numbers, kept until the vocabulary is known.

use super::CountLevel;
use super::sort::{Layout, Row, Sorter, Wide};
use crate::error::{Error, Result, within};
use crate::spill::{Budget, Column};
use crate::{MAX_ORDER, WordId};

/// The most that the counts of one order may add up to, which leaves room for all their sums.
const MAX_TOTAL: u64 = 1 << 60;

pub(super) struct Corpus {
    budget: Budget,
    /// The sentences end to end, each between its markers.
    tokens: Column<WordId>,
    /// Ready n-grams end to end, each as its length, its count in two halves, and its words.
    ngrams: Column<u32>,
    /// The sum of the ready counts of each length, from 1.
    totals: [u64; MAX_ORDER],
    largest_count: u64,
    pub(super) longest: usize,
    /// The length of the shortest ready n-gram that does not start with `<s>`.
    shortest_inner: usize,
    /// The length of the longest ready n-gram that is not a whole sentence.
    longest_part: usize,
}

impl Corpus {
    pub(super) fn new(budget: Budget) -> Self {
        Self {
            budget,
            tokens: Column::new(budget),
            ngrams: Column::new(budget),
            totals: [0; MAX_ORDER],
            largest_count: 1,
            longest: 0,
            shortest_inner: usize::MAX,
            longest_part: 0,
        }
    }

    pub(super) fn add_sentence(&mut self, words: &[WordId]) -> Result<()> {
        let words = WordId::unmarked(words)?;
        self.tokens.push(WordId::START)?;
        self.tokens.extend(words)?;
        Ok(self.tokens.push(WordId::END)?)
    }

    pub(super) fn add_ngram(&mut self, ngram: &[WordId], count: u64) -> Result<()> {
        let (length, inner) = (ngram.len(), WordId::unmarked(ngram)?.len());
        let total = self.totals.get_mut(length.wrapping_sub(1)).ok_or(Error::Order(length))?;
        *total = within(total.saturating_add(count), MAX_TOTAL, "counted n-grams")?;
        if count == 0 {
            return Ok(());
        }
        self.largest_count = self.largest_count.max(count);
        self.longest = self.longest.max(length);
        if ngram[0] != WordId::START {
            self.shortest_inner = self.shortest_inner.min(length);
        }
        if inner + 2 > length {
            self.longest_part = self.longest_part.max(length);
        }
        self.ngrams.extend(&[length as u32, count as u32, (count >> 32) as u32])?;
        Ok(self.ngrams.extend(bytemuck::cast_slice(ngram))?)
    }

    /// Ready counts may stop short of `order` only because their sentences do.
    pub(super) fn check_reach(&self, order: usize) -> Result<()> {
        if (1..order).contains(&self.longest) && self.longest_part == self.longest {
            return Err(Error::ShortCounts { found: self.longest, wanted: order });
        }
        Ok(())
    }

    pub(super) fn word_counts(&self, words: usize) -> Result<Vec<u64>> {
        let mut counts = vec![0; words];
        self.for_each_row(
            1,
            |word| word,
            |row, count| {
                counts[row[0].index()] += count;
                Ok(())
            },
        )?;
        Ok(counts)
    }

    /// Counts with each of the `seen` words numbered by its place in `kept`, or as 0 if it has none.
    pub(super) fn count(
        self,
        order: usize,
        kept: &[WordId],
        seen: usize,
    ) -> Result<Vec<CountLevel>> {
        tracing::debug!(tokens = self.tokens.len(), words = kept.len(), "sorting the n-grams");
        let mut places = vec![WordId::UNKNOWN; seen];
        kept.iter().zip(0..).for_each(|(word, place)| places[word.index()] = WordId(place));
        let layout = Layout::new(order, kept.len(), self.largest_count);
        match layout.bits() {
            ..=64 => self.count_in::<u64>(layout, &places),
            65..=128 => self.count_in::<u128>(layout, &places),
            _ => self.count_in::<Wide>(layout, &places),
        }
    }

    fn count_in<R: Row>(self, layout: Layout, places: &[WordId]) -> Result<Vec<CountLevel>> {
        let mut sorter = Sorter::<R>::new(layout, self.budget, self.tokens.len());
        let add = |row: &[WordId], count| Ok(sorter.add(row, count)?);
        self.for_each_row(layout.order, |word| places[word.index()], add)?;
        drop(self);
        sorter.into_tree()
    }

    /// Gives the rows from which the tree of counts follows. For text, those are the `order`
    /// words from each position on, or fewer where the sentence ends.
    fn for_each_row(
        &self,
        order: usize,
        rename: impl Fn(WordId) -> WordId,
        mut each: impl FnMut(&[WordId], u64) -> Result<()>,
    ) -> Result<()> {
        let (mut words, end) = (Vec::new(), rename(WordId::END));
        for part in self.tokens.parts() {
            words.extend(part?.iter().map(|&word| rename(word)));
            let mut from = 0;
            for (at, &word) in words.iter().enumerate() {
                while from <= at && (at + 1 - from == order || word == end) {
                    each(&words[from..=at], 1)?;
                    from += 1;
                }
            }
            words.drain(..from);
        }
        let (mut ngrams, all_orders) = (self.ngrams.cursor(), self.shortest_inner < self.longest);
        while ngrams.remaining() > 0 {
            let [length, low, high] = [ngrams.next()?, ngrams.next()?, ngrams.next()?];
            let (length, count) = (length as usize, u64::from(high) << 32 | u64::from(low));
            words.clear();
            words.extend(ngrams.take(length)?.iter().map(|&word| rename(WordId(word))));
            // Where the lower orders were not given, each n-gram also counts for its suffixes.
            let starts = length.saturating_sub(order)..if all_orders { 1 } else { length };
            starts.into_iter().try_for_each(|start| each(&words[start..], count))?;
        }
        Ok(())
    }
}
