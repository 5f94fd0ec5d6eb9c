//! The pieces in which text is handed out.

use std::sync::Arc;

use super::{Cause, FileError};

/// One line, without its LF or CRLF.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The name of the file.
    pub source: &'a str,
    /// The line's number, from 1.
    pub number: u64,
    /// The line.
    pub text: &'a str,
}

/// A run of whole records, line ends included, which another thread can work on.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The name of the file.
    pub source: Arc<str>,
    /// The number of the line on which the text starts, from 1.
    pub first_line: u64,
    /// The records.
    pub text: String,
    /// How many bytes had arrived after them.
    pub(super) following: usize,
}

impl Line<'_> {
    /// An error at this line.
    pub fn error(&self, cause: impl Into<Cause>) -> FileError {
        FileError::at(self.source, self.number, cause)
    }
}

impl Block {
    /// The block's lines.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let numbered = super::words::lines(&self.text).zip(self.first_line..);
        numbered.map(|(line, number)| Line {
            source: &self.source,
            number,
            text: without_line_end(line),
        })
    }

    /// An error at the line that holds byte `offset` of the text.
    #[doc(hidden)]
    pub fn error_at(&self, offset: usize, cause: impl Into<Cause>) -> FileError {
        let before = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        FileError::at(&self.source, self.first_line + before as u64, cause)
    }
}

#[inline]
pub(super) fn without_line_end(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

/// The `cut` for [`Input::next_block`](super::Input::next_block) when each line is a record.
pub fn after_last_newline(text: &str, searched: usize) -> Option<usize> {
    memchr::memrchr(b'\n', &text.as_bytes()[searched..]).map(|at| searched + at + 1)
}
