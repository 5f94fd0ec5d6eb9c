//! What every format is read into.

use std::ops::Range;

use markov_core::io::{Block, FileError};

use super::scan::{Scanned, Scanner};
use super::tokenizer::ranges;
use super::{Format, MAX_SENTENCE_TOKENS, MAX_TOKEN_BYTES, Tokenizer};
use crate::{Column, Span};

/// The unit in which input is read, answered and skipped: a line, a sentence or a passage.
#[derive(Default)]
pub(super) struct Record {
    /// Its bytes in the block.
    pub(super) extent: Range<usize>,
    /// The text that the spans lie in, where escapes make it differ from the block. Else empty.
    pub(super) unescaped: String,
    /// The text that the words were split from, if the format has one.
    pub(super) prose: Option<Span>,
    pub(super) words: Vec<Span>,
    /// Each word's tag in each [`Column`], unless the format has no tags. A format with one tag
    /// gives it for both.
    pub(super) tags: Vec<[Span; 2]>,
    /// The number of words up to the end of each sentence.
    pub(super) ends: Vec<usize>,
    /// Whether it holds more than the usual, which its format's writer must see to: further
    /// columns, or an earlier run's results.
    pub(super) has_extras: bool,
}

/// What is wrong with a record, and at which byte of the block.
pub(super) struct Fault {
    offset: usize,
    cause: String,
}

/// What a format's parser works with.
pub(super) struct Source<'a> {
    pub(super) block: Scanned<'a>,
    pub(super) first_line: u64,
    pub(super) options: ReadOptions<'a>,
    /// For a record's unescaped text.
    pub(super) scanner: &'a mut Scanner,
}

#[derive(Clone, Copy)]
pub(super) struct ReadOptions<'a> {
    pub(super) format: Format,
    pub(super) tokenizer: Tokenizer,
    pub(super) text_field: &'a str,
    /// Whether a word among tagged ones may stand bare.
    pub(super) gaps: bool,
}

/// One thread's storage for reading.
#[derive(Default)]
pub(super) struct Reader {
    scanners: [Scanner; 2],
    records: Vec<Record>,
}

impl Reader {
    /// Calls `each` with every record of the block, and with its fault if it has one.
    pub(super) fn read<E>(
        &mut self,
        block: &Block,
        options: ReadOptions,
        mut each: impl FnMut(&Record, Result<(), Fault>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.read_groups(block, options, 0, |records, last| each(&records[0], last))
    }

    /// Calls `each` with groups of records of about `size` words, and with the fault of the last,
    /// if it has one. The others have none.
    #[inline]
    pub(super) fn read_groups<E>(
        &mut self,
        block: &Block,
        options: ReadOptions,
        size: usize,
        mut each: impl FnMut(&[Record], Result<(), Fault>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { scanners: [for_block, scanner], records } = self;
        let (syntax, text) = (options.format.syntax(), block.text.as_str());
        let (first_line, block) = (block.first_line, for_block.scan(text));
        let mut source = Source { block, first_line, options, scanner };
        let has_bad_bytes = memchr::memchr(0, text.as_bytes()).is_some();
        let (mut start, mut count, mut words) = (0, 0, 0);
        while start < text.len() {
            if count == records.len() {
                records.push(Record::default());
            }
            let record = &mut records[count];
            record.start_at(start);
            let parsed = (syntax.parse)(&mut source, start, record);
            record.extent.end = *parsed.as_ref().unwrap_or(&0);
            if parsed.is_err() {
                record.extent.end = syntax.framing.end(text, start);
            }
            let mut checked = parsed.and_then(|_| record.check_limits());
            if has_bad_bytes && let Some(at) = text[record.extent.clone()].find('\0') {
                let cause = "the bytes are not text; name the file's encoding with --encoding";
                checked = Err(Fault::new(start + at, cause));
            }
            (start, count, words) = (record.extent.end, count + 1, words + record.words.len() + 1);
            if words > size || start >= text.len() || checked.is_err() {
                each(&records[..count], checked)?;
                // Otherwise every place in a group would come to hold storage for a long record.
                if count > 1 && words > 4 * size {
                    records.truncate(count - 1);
                }
                (count, words) = (0, 0);
            }
        }
        Ok(())
    }
}

impl Record {
    fn start_at(&mut self, start: usize) {
        self.extent = start..start;
        (self.prose, self.has_extras) = (None, false);
        self.unescaped.clear();
        self.words.clear();
        self.tags.clear();
        self.ends.clear();
    }

    #[inline]
    fn check_limits(&self) -> Result<(), Fault> {
        let cause = if self.extent.len() <= MAX_TOKEN_BYTES {
            return Ok(());
        } else if self.words.iter().any(|word| word.range().len() > MAX_TOKEN_BYTES) {
            format!("a token is over the limit of {} MiB", MAX_TOKEN_BYTES >> 20)
        } else if self.sentences().any(|sentence| sentence.len() > MAX_SENTENCE_TOKENS) {
            format!("a sentence is over the limit of {MAX_SENTENCE_TOKENS} tokens")
        } else {
            return Ok(());
        };
        Err(Fault::new(self.extent.start, cause))
    }

    /// Makes one sentence of all the words.
    #[inline]
    pub(super) fn end_sentence(&mut self) {
        self.ends.push(self.words.len());
    }

    /// The text that the spans lie in.
    #[inline]
    pub(super) fn text<'a>(&'a self, block: &'a str) -> &'a str {
        if self.unescaped.is_empty() { block } else { &self.unescaped }
    }

    /// The positions of each sentence's words.
    #[inline]
    pub(super) fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        ranges(&self.ends)
    }

    /// The tag that the input gives a word.
    #[inline]
    pub(super) fn tag<'a>(&self, text: &'a str, word: usize, column: Column) -> Option<&'a str> {
        let tag = &text[self.tags.get(word)?[column as usize].range()];
        (!matches!(tag, "" | "_")).then_some(tag)
    }

    /// The byte of the block at which a word starts, or else its record does.
    pub(super) fn offset(&self, word: usize) -> usize {
        let word = self.words.get(word).filter(|_| self.unescaped.is_empty());
        word.map_or(self.extent.start, |word| word.start as usize)
    }
}

impl Fault {
    #[cold]
    pub(super) fn new(offset: usize, cause: impl ToString) -> Self {
        Self { offset, cause: cause.to_string() }
    }

    pub(super) fn cause(&self) -> &str {
        &self.cause
    }

    pub(super) fn in_block(self, lines: &mut LineCounter) -> FileError {
        FileError::at(&lines.block.source, lines.at(self.offset), self.cause)
    }
}

/// Gives the lines of a block's bytes, in linear time when asked in order.
pub(super) struct LineCounter<'a> {
    block: &'a Block,
    offset: usize,
    line: u64,
}

impl<'a> LineCounter<'a> {
    pub(super) fn new(block: &'a Block) -> Self {
        Self { block, offset: 0, line: block.first_line }
    }

    pub(super) fn at(&mut self, offset: usize) -> u64 {
        let passed = self.block.text.as_bytes().get(self.offset..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', passed).count() as u64;
        self.offset += passed.len();
        self.line
    }
}

/// The start of a user's text, quoted for a message.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
