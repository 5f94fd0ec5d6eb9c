//! Where one record ends and the next begins.

use markov_core::io::{Block, FileError, Input, after_last_newline};

use super::MAX_SENTENCE_BYTES;
use super::tokenizer::passages;

/// What a record is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    Line,
    /// Lines up to and with a blank one.
    Paragraph,
    /// See [`passages`].
    Passage,
}

impl Framing {
    /// The end of the record that starts at `start`.
    #[inline]
    pub(super) fn end(self, text: &str, start: usize) -> usize {
        let rest = &text[start..];
        let mut line_ends = memchr::memchr_iter(b'\n', rest.as_bytes()).map(|at| at + 1);
        let length = match self {
            Self::Line => line_ends.next(),
            Self::Paragraph => line_ends.find(|&end| ends_with_blank_line(&rest[..end])),
            Self::Passage => passages::first_length(rest),
        };
        start + length.unwrap_or(rest.len())
    }

    /// Reads the whole records that have arrived, or `only_one` of them. Returns `false` at the end.
    pub(super) fn next_block(
        self,
        input: &mut Input,
        block: &mut Block,
        only_one: bool,
    ) -> Result<bool, FileError> {
        let mut too_long = false;
        let more = input.next_block(block, |text, searched| {
            let length = self.whole_length(text, searched);
            let length = length.map(|all| if only_one { self.end(text, 0) } else { all });
            too_long = length.is_none() && text.len() > MAX_SENTENCE_BYTES;
            length.or(too_long.then_some(text.len()))
        })?;
        if too_long {
            let what = if self == Self::Line { "line" } else { "sentence" };
            let cause = format!(
                "the {what} is over the limit of {} MiB; for prose, use --from text",
                MAX_SENTENCE_BYTES >> 20
            );
            return Err(block.error_at(0, cause));
        }
        Ok(more)
    }

    fn whole_length(self, text: &str, searched: usize) -> Option<usize> {
        match self {
            Self::Line => after_last_newline(text, searched),
            Self::Paragraph => memchr::memrchr_iter(b'\n', &text.as_bytes()[searched..])
                .map(|at| searched + at + 1)
                .find(|&end| ends_with_blank_line(&text[..end])),
            Self::Passage => passages::whole_length(text, searched),
        }
    }
}

fn ends_with_blank_line(lines: &str) -> bool {
    let last =
        lines.bytes().rev().skip(1).find(|&byte| byte == b'\n' || !byte.is_ascii_whitespace());
    last.is_none_or(|byte| byte == b'\n')
}
