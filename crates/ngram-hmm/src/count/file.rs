//! Count files: an n-gram, a tab and a count on each line.

use std::io::Write;

use markov_core::io::words::{Text, lines};
use markov_core::io::{Block, Cause, FileError, Input, after_last_newline, composed};

use super::Counter;
use crate::Unit;
use crate::error::Result;

/// Gives `each` every line with its accents composed, after the block of which it is a slice.
#[inline]
pub(super) fn for_each_line(
    input: &mut Input<'_>,
    mut each: impl FnMut(&str, &str) -> Result<(), Cause>,
) -> Result<()> {
    let mut block = Block::default();
    while input.next_block(&mut block, after_last_newline)? {
        let text = composed(&block.text);
        for (line, number) in lines(&text).zip(block.first_line..) {
            each(&text, line).map_err(|cause| FileError::at(&block.source, number, cause))?;
        }
    }
    Ok(())
}

/// A count as a data frame writes it, such as `6.0` or `6e+05`. A point before three digits may
/// be grouping thousands, and is refused.
fn whole_number(text: &str) -> Option<u64> {
    let number: f64 = text.parse().ok().filter(|_| !text.ends_with(".000"))?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

impl Counter {
    /// Adds the ready counts of `n-gram TAB count` lines, in any order, as
    /// [`add_ngram`](Self::add_ngram) does.
    ///
    /// # Errors
    ///
    /// A line has another form or is refused, or reading fails.
    pub fn read_counts(&mut self, input: &mut Input<'_>) -> Result<()> {
        for_each_line(input, |whole, line| self.add_count_line(whole, line.trim_ascii()))
    }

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

    fn add_count_line(&mut self, whole: &str, line: &str) -> Result<(), Cause> {
        if line.is_empty() {
            return Ok(());
        }
        // Without the tab, text that ends in a number would pass for a count.
        let fields =
            line.bytes().rposition(|byte| byte == b'\t').map(|at| (&line[..at], &line[at + 1..]));
        let (ngram, count) = fields.ok_or("expected an n-gram, a tab and a count")?;
        let count = count.trim_ascii();
        let wrong = || format!("expected a whole number from 0 up as the count, found {count:.40}");
        let count = count.parse().ok().or_else(|| whole_number(count)).ok_or_else(wrong)?;
        if ngram.ends_with(|last: char| last.is_ascii_digit()) && ngram.contains('\t') {
            return Err("expected an n-gram and one count, but there are more columns".into());
        }
        self.split(Unit::Words, Text::part_of(whole, ngram))?;
        let ngram = std::mem::take(&mut self.sentence);
        let added = self.add_ngram(&ngram, count);
        self.sentence = ngram;
        Ok(added?)
    }
}
