//! Text files, and count files with an n-gram, a tab and a count on each line.

use markov_core::io::words::{Text, lines};
use markov_core::io::{Block, Cause, FileError, Input, after_last_newline, composed};

use super::Counter;
use crate::error::Result;
use crate::{Unit, WordId};

/// How many tokens wait to be numbered together.
const WAITING: usize = 1024;

impl Counter {
    /// Counts a text with a sentence on each line.
    ///
    /// # Errors
    ///
    /// As for [`add_line`](Self::add_line), with the line's number; or reading fails.
    pub fn read_text(&mut self, input: &mut Input<'_>) -> Result<()> {
        let add = |counter: &mut Self, tokens: &[WordId], ()| counter.add_tokens(tokens);
        self.read_lines(input, self.options.unit, |line| Ok(Some((line, ()))), add)
    }

    /// Adds the ready counts of `n-gram TAB count` lines, in any order, as
    /// [`add_ngram`](Self::add_ngram) does.
    ///
    /// # Errors
    ///
    /// A line has another form or is refused, or reading fails.
    pub fn read_counts(&mut self, input: &mut Input<'_>) -> Result<()> {
        self.read_lines(input, Unit::Words, parse_count_line, Self::add_ngram)
    }

    /// `parse` gives the text of a line and whatever else it holds, and `add` gets that with the
    /// text as numbers.
    fn read_lines<T>(
        &mut self,
        input: &mut Input<'_>,
        unit: Unit,
        parse: impl Fn(&str) -> Result<Option<(&str, T)>, Cause>,
        add: impl Fn(&mut Self, &[WordId], T) -> Result<()>,
    ) -> Result<()> {
        let (mut block, mut tokens, mut rows) = (Block::default(), Vec::new(), Vec::new());
        while input.next_block(&mut block, after_last_newline)? {
            let (text, in_batches) = (composed(&block.text), self.has_many_words());
            let mut waiting = Vec::new();
            let parsed = lines(&text).zip(block.first_line..).try_for_each(|(line, number)| {
                let at_line = |cause| FileError::at(&block.source, number, cause);
                let Some((line, rest)) = parse(line).map_err(at_line)? else { return Ok(()) };
                let line = Text::part_of(&text, line);
                if in_batches {
                    unit.split_text(line, |token| {
                        waiting.push(token);
                        if waiting.len() == WAITING {
                            self.words.intern_all(waiting.drain(..), &mut tokens);
                        }
                    });
                } else {
                    self.push_tokens(unit, line, &mut tokens)
                        .map_err(|cause| at_line(cause.into()))?;
                }
                rows.push((number, tokens.len() + waiting.len(), rest));
                Ok::<_, FileError>(())
            });
            self.words.intern_all(waiting.into_iter(), &mut tokens);
            let mut start = 0;
            for (number, end, rest) in rows.drain(..) {
                let added = add(self, bytemuck::cast_slice(&tokens[start..end]), rest);
                added.map_err(|cause| FileError::at(&block.source, number, cause))?;
                start = end;
            }
            tokens.clear();
            parsed?;
        }
        Ok(())
    }
}

#[inline]
fn parse_count_line(line: &str) -> Result<Option<(&str, u64)>, Cause> {
    let line = line.trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    // Without the tab, text that ends in a number would pass for a count.
    let tab = line.bytes().rposition(|byte| byte == b'\t');
    let (ngram, count) = line.split_at(tab.ok_or("expected an n-gram, a tab and a count")?);
    let count = count.trim_ascii();
    let wrong = || format!("expected a whole number from 0 up as the count, found {count:.40}");
    let count = count.parse().ok().or_else(|| whole_number(count)).ok_or_else(wrong)?;
    if ngram.ends_with(|last: char| last.is_ascii_digit()) && ngram.contains('\t') {
        return Err("expected an n-gram and one count, but there are more columns".into());
    }
    Ok(Some((ngram, count)))
}

/// A count as a data frame writes it, such as `6.0` or `6e+05`. A point before three digits may
/// be grouping thousands, and is refused.
fn whole_number(text: &str) -> Option<u64> {
    let number: f64 = text.parse().ok().filter(|_| !text.ends_with(".000"))?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}
