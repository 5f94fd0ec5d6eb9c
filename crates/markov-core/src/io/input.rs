//! Text, by the line or by the block.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::block::without_line_end;
use super::decode::{LineEnds, push_marked, push_valid};
use super::{Block, Cause, FileError, Line};

/// The most bytes that one line, or one record of several lines, may hold.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

/// Large enough to hide the cost of a read and of a hand-over between threads, and small enough
/// to stay in the second-level cache.
const READ_BYTES: usize = 128 << 10;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

type Bytes<'a> = Box<dyn BufRead + Send + 'a>;

/// A named stream of text. It may be gzipped, and may start with a byte-order mark for UTF-8 or
/// UTF-16. If its first line ends with a lone CR, as on classic Macs, each CR comes through as LF.
/// Bytes that are not valid are an error at their line, after the text before them.
///
/// ```
/// use markov_core::io::Input;
///
/// let mut input = Input::from_text("notes.txt", "\u{feff}one\r\ntwo");
/// assert_eq!(input.next_line()?.unwrap().text, "one");
/// let line = input.next_line()?.unwrap();
/// assert_eq!(line.error("too late").to_string(), "notes.txt:2: too late");
/// assert!(input.next_line()?.is_none());
/// # Ok::<(), markov_core::io::FileError>(())
/// ```
pub struct Input<'a> {
    name: Arc<str>,
    bytes: Bytes<'a>,
    /// The encoding, unless it is UTF-8.
    transcoded: Option<&'static Encoding>,
    /// The start of a character that the last read cut in two.
    partial: Vec<u8>,
    /// Text that has been read; all before `start` has been handed out.
    text: String,
    start: usize,
    /// The number of the line at `start`.
    line: u64,
    /// The fault that ends `text`, held back until the text before it is used up.
    fault: Option<String>,
    marks_bad_bytes: bool,
    /// The most bytes that are turned into text at once.
    step: usize,
    line_ends: LineEnds,
}

impl Input<'static> {
    /// Opens a file. `encoding` applies if it has no byte-order mark, and `None` is UTF-8.
    ///
    /// # Errors
    ///
    /// The file cannot be read.
    pub fn open(
        path: impl AsRef<Path>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, FileError> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| FileError::new(&name, error))?;
        Self::new(&name, file, encoding)
    }
}

impl<'a> Input<'a> {
    /// Reads from any stream, which errors will call `name`. Waits for its first bytes.
    ///
    /// # Errors
    ///
    /// The stream cannot be read.
    pub fn new(
        name: &str,
        reader: impl Read + Send + 'a,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, FileError> {
        let failed = |error: io::Error| FileError::new(name, error);
        let mut bytes = with_whole_signature(buffered(reader)).map_err(failed)?;
        if bytes.fill_buf().map_err(failed)?.starts_with(GZIP_MAGIC) {
            bytes = buffered(flate2::bufread::MultiGzDecoder::new(bytes));
        }
        let start = bytes.fill_buf().map_err(failed)?;
        let encoding = Encoding::for_bom(start).map(|(marked, _)| marked).or(encoding);
        tracing::debug!("opened {name:?} as {}", encoding.unwrap_or(UTF_8).name());
        let transcoded = encoding.filter(|&encoding| encoding != UTF_8);
        if encoding.is_some() {
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder.encoding(transcoded).utf8_passthru(true).strip_bom(true);
            bytes = buffered(decoder.build(bytes));
        }
        Ok(Self::of_utf8(name, bytes, transcoded))
    }

    /// Reads text that is already in memory.
    pub fn from_text(name: &str, text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self::of_utf8(name, Box::new(text.as_bytes()), None)
    }

    fn of_utf8(name: &str, bytes: Bytes<'a>, transcoded: Option<&'static Encoding>) -> Self {
        let (partial, text, fault, marks_bad_bytes, line_ends) = Default::default();
        let (name, start, line) = (name.into(), 0, 1);
        Self {
            name,
            bytes,
            transcoded,
            partial,
            text,
            start,
            line,
            fault,
            marks_bad_bytes,
            step: READ_BYTES,
            line_ends,
        }
    }

    /// For a reader that skips bad records: bytes that are not text no longer end the input, and
    /// come through as NULs, which stand in no other text. Call it before reading.
    #[doc(hidden)]
    pub fn mark_bad_bytes(&mut self) {
        self.marks_bad_bytes = true;
    }

    /// For a lone thread whose own tables need the second-level cache: blocks become smaller.
    #[doc(hidden)]
    pub fn spare_the_cache(&mut self) {
        self.step = READ_BYTES / 4;
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// An error of the file as a whole.
    pub fn error(&self, cause: impl Into<Cause>) -> FileError {
        FileError::new(&self.name, cause)
    }

    /// The text that comes next, without using it up: what one read brings, and empty only at
    /// the end.
    ///
    /// # Errors
    ///
    /// As for [`next_line`](Self::next_line).
    pub fn peek(&mut self) -> Result<&str, FileError> {
        while self.start == self.text.len() && self.read_more()? {}
        Ok(&self.text[self.start..])
    }

    /// The next line, or `None` at the end.
    ///
    /// # Errors
    ///
    /// Reading fails, the bytes are not text, or the line is over [`MAX_RECORD_BYTES`].
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>, FileError> {
        let first_newline = |text: &str, searched: usize| {
            memchr::memchr(b'\n', &text.as_bytes()[searched..]).map(|at| searched + at + 1)
        };
        let Some(length) = self.next_length(first_newline)? else { return Ok(None) };
        let (number, text) = (self.line, &self.text[self.start..self.start + length]);
        self.start += length;
        self.line += 1;
        Ok(Some(Line { source: &self.name, number, text: without_line_end(text) }))
    }

    /// Fills `block` with the whole records that have arrived, waiting only if there are none.
    /// Returns `false` at the end.
    ///
    /// `cut(text, searched)` gives the length of the whole records at the start of `text`, if
    /// there are any; [`after_last_newline`](super::after_last_newline) does that for lines. It has already been shown the
    /// first `searched` bytes, and must not scan them again if long records are to take linear
    /// time. Whatever is left at the end of the input is the last record.
    ///
    /// # Errors
    ///
    /// As for [`next_line`](Self::next_line).
    pub fn next_block(
        &mut self,
        block: &mut Block,
        cut: impl FnMut(&str, usize) -> Option<usize>,
    ) -> Result<bool, FileError> {
        let Some(length) = self.next_length(cut)? else { return Ok(false) };
        // Trading buffers copies only the unfinished record.
        let end = self.start + length;
        std::mem::swap(&mut self.text, &mut block.text);
        self.text.clear();
        self.text.push_str(&block.text[end..]);
        block.following = self.text.len();
        block.text.truncate(end);
        block.text.drain(..std::mem::take(&mut self.start));
        block.source = Arc::clone(&self.name);
        block.first_line = self.line;
        self.line += newlines(&block.text);
        Ok(true)
    }

    /// All the remaining text.
    ///
    /// # Errors
    ///
    /// As for [`next_line`](Self::next_line), with the whole text as one record.
    pub fn read_to_string(&mut self) -> Result<String, FileError> {
        let mut block = Block::default();
        self.next_block(&mut block, |_, _| None)?;
        Ok(block.text)
    }

    #[inline]
    fn next_length(
        &mut self,
        mut cut: impl FnMut(&str, usize) -> Option<usize>,
    ) -> Result<Option<usize>, FileError> {
        let mut searched = 0;
        loop {
            let waiting = &self.text[self.start..];
            if waiting.len() > searched
                && let Some(length @ 1..) = cut(waiting, searched)
            {
                return Ok(Some(length));
            }
            searched = waiting.len();
            if searched > MAX_RECORD_BYTES {
                let cause = format!("a record is over the limit of {} MiB", MAX_RECORD_BYTES >> 20);
                return Err(FileError::at(&self.name, self.line, cause));
            }
            if !self.read_more()? {
                return Ok((searched > 0).then_some(searched));
            }
        }
    }

    /// Appends what one read brings to `text`. Returns `false` at the end.
    fn read_more(&mut self) -> Result<bool, FileError> {
        self.text.drain(..std::mem::take(&mut self.start));
        if let Some(fault) = &self.fault {
            return Err(FileError::at(&self.name, self.line + newlines(&self.text), &**fault));
        }
        let arrived = match self.bytes.fill_buf() {
            Ok(arrived) => arrived,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            Err(error) => {
                return Err(FileError::at(&self.name, self.line + newlines(&self.text), error));
            }
        };
        if arrived.is_empty() && self.partial.is_empty() {
            self.bytes = Box::new(io::empty());
            return Ok(false);
        }
        let taken = arrived.len().min(self.step);
        let joined;
        let bytes = if self.partial.is_empty() {
            &arrived[..taken]
        } else {
            joined = [&std::mem::take(&mut self.partial), &arrived[..taken]].concat();
            &joined
        };
        let known = self.text.len();
        if self.marks_bad_bytes {
            let unused = push_marked(bytes, taken == 0, self.transcoded.is_some(), &mut self.text);
            self.partial.extend(unused);
        } else {
            let (unused, fault) = push_valid(bytes, taken == 0, self.transcoded, &mut self.text);
            self.partial.extend(unused);
            self.fault = fault;
        }
        self.line_ends.settle(&mut self.text, known);
        self.bytes.consume(taken);
        Ok(true)
    }
}

/// Reads on while the first bytes may be part of a byte-order mark or of gzip's signature.
fn with_whole_signature(mut bytes: Bytes) -> io::Result<Bytes> {
    const SIGNATURES: [&[u8]; 4] = [GZIP_MAGIC, b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    let first = bytes.fill_buf()?;
    let is_cut =
        |whole: &&[u8]| (1..whole.len()).contains(&first.len()) && whole.starts_with(first);
    if first.is_empty() {
        // A terminal reports its end only once.
        return Ok(Box::new(io::empty()));
    }
    let Some(signature) = SIGNATURES.into_iter().find(is_cut) else { return Ok(bytes) };
    let mut start = Vec::new();
    bytes.by_ref().take(signature.len() as u64).read_to_end(&mut start)?;
    Ok(Box::new(io::Cursor::new(start).chain(bytes)))
}

fn buffered<'a>(reader: impl Read + Send + 'a) -> Bytes<'a> {
    Box::new(BufReader::with_capacity(READ_BYTES, reader))
}

fn newlines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}
