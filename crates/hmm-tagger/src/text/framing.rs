//! Where one record ends and the next begins.

use markov_core::io::{Block, FileError, Input, after_last_newline};

use super::MAX_SENTENCE_BYTES;
use super::tokenizer::passages;

/// Says that a stream's writer is waiting for an answer. A reader returns it inside an
/// [`io::Error`](std::io::Error), and a [`Pipeline`](super::Pipeline) then ends the open sentence of
/// prose, if that stands at the end of a line, and reads on.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the input has paused")]
#[doc(hidden)]
pub struct Pause;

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

    /// Reads the whole records that have arrived, but starts none past `most` bytes. Returns `false`
    /// at the end. Prose whose writer has paused after a line is taken to end there.
    pub(super) fn next_block(
        self,
        input: &mut Input,
        block: &mut Block,
        most: usize,
    ) -> Result<bool, FileError> {
        let (mut too_long, mut has_open_lines) = (false, false);
        let more = loop {
            let more = input.next_block(block, |text, searched| {
                let length = self.whole_length(text, searched).map(|all| self.cut(text, all, most));
                has_open_lines = self == Self::Passage && text.ends_with('\n');
                too_long = length.is_none() && text.len() > MAX_SENTENCE_BYTES;
                length.or(too_long.then_some(text.len()))
            });
            match more {
                Err(error) if !is_pause(&error) => return Err(error),
                Err(_) if has_open_lines => return input.next_block(block, after_last_newline),
                Err(_) => {}
                Ok(more) => break more,
            }
        };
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

    /// The first end of a record at or past `most`, in text whose records end at `all`.
    fn cut(self, text: &str, all: usize, most: usize) -> usize {
        let mut ends = std::iter::successors(Some(0), |&end| Some(self.end(text, end)));
        if all <= most { all } else { ends.find(|&end| end >= most).unwrap_or(all) }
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

fn is_pause(error: &FileError) -> bool {
    error.io_error().and_then(|error| error.get_ref()).is_some_and(|cause| cause.is::<Pause>())
}
