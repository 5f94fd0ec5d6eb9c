//! Counts in the order of their words' bytes.

use std::io::{self, Write};

use markov_core::{Alphabet, huge_pages};

use super::Counter;
use super::tree::walk;
use crate::WordId;
use crate::error::Result;
use crate::search::prefetch;
use crate::vocabulary::check_spelling;

/// How many n-grams wait to be spelled, so that the waits for their words overlap.
const WAITING: usize = 256;

impl Counter {
    /// Writes the n-grams of every order as sorted `n-gram TAB count` lines.
    ///
    /// # Errors
    ///
    /// As for [`for_each_sorted`](Self::for_each_sorted).
    pub fn write_counts(self, out: &mut impl Write) -> Result<()> {
        let mut lines = Vec::new();
        self.for_each_sorted(|ngram, count| {
            lines.extend_from_slice(ngram.as_bytes());
            lines.push(b'\t');
            lines.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
            lines.push(b'\n');
            if lines.len() >= 1 << 16 {
                out.write_all(&lines)?;
                lines.clear();
            }
            Ok(())
        })?;
        Ok(out.write_all(&lines)?)
    }

    /// Gives `each` the n-grams of every order, with spaces between their words, and their counts.
    /// They are sorted by their words' bytes.
    ///
    /// # Errors
    ///
    /// `each` or a temporary file fails, or a word is empty or holds white space.
    pub fn for_each_sorted(self, mut each: impl FnMut(&str, u64) -> io::Result<()>) -> Result<()> {
        check_spelling(self.words.names().map(str::as_bytes))?;
        // Here the markers take their places among the other words.
        let sorted = by_bytes(&self.words);
        let levels = self.corpus.count(self.options.order, &sorted, self.words.len())?;
        let names = huge_pages::collect(sorted.into_iter().map(|word| self.words.name(word)));
        // Each n-gram follows its prefix, which is still at the start of `text`.
        let (mut text, mut ends) = (String::new(), vec![0]);
        let mut spell = |waiting: &mut Vec<(usize, usize, u64)>| {
            waiting.iter().for_each(|&(_, last, _)| prefetch(names[last].as_bytes(), 0));
            waiting.drain(..).try_for_each(|(length, last, count)| {
                ends.truncate(length);
                text.truncate(ends[length - 1]);
                text.push_str(names[last]);
                each(&text, count)?;
                text.push(' ');
                ends.push(text.len());
                Ok(())
            })
        };
        let mut waiting = Vec::with_capacity(WAITING);
        walk(&levels, |ngram, count| {
            let last = ngram[ngram.len() - 1].index();
            prefetch(&names, last);
            waiting.push((ngram.len(), last, count));
            if waiting.len() == WAITING { spell(&mut waiting) } else { Ok(()) }
        })?;
        Ok(spell(&mut waiting)?)
    }
}

/// Sorts by the first twelve bytes as a number, so that few comparisons read the names.
fn by_bytes(words: &Alphabet<WordId>) -> Vec<WordId> {
    let keyed = words.iter().map(|(word, name)| {
        let mut start = [0; 16];
        start[..12].iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte);
        u128::from_be_bytes(start) | u128::from(word.0)
    });
    let mut keyed = huge_pages::collect(keyed);
    keyed.sort_unstable();
    for tied in keyed.chunk_by_mut(|one, other| one >> 32 == other >> 32) {
        tied.sort_unstable_by_key(|&keyed| words.name(WordId(keyed as u32)));
    }
    keyed.into_iter().map(|keyed| WordId(keyed as u32)).collect()
}
