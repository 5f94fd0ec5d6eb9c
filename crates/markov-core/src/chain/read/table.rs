//! A delimited file, whose first lines tell how to read the rest.

use csv::StringRecord;

use super::dialect::{BLANKS, Dialect, is_hashtag, may_be_grouped, number};
use crate::io::{Block, Cause, FileError, Input, after_last_newline};

/// How many lines with content are looked at.
const SAMPLE_LINES: usize = 64;

/// A line of the sample.
pub(super) struct Row {
    pub(super) line: u64,
    /// There is at least one.
    pub(super) cells: StringRecord,
}

pub(super) struct Table<'a, 'b> {
    input: &'a mut Input<'b>,
    /// What was read for the sample, until it is handed out.
    head: Option<Block>,
    pub(super) dialect: Dialect,
    /// The first lines that are neither empty nor comments.
    pub(super) sample: Vec<Row>,
}

impl<'a, 'b> Table<'a, 'b> {
    pub(super) fn open(input: &'a mut Input<'b>) -> Result<Self, FileError> {
        let has_content = |text: &str| {
            text.contains(|letter: char| !letter.is_whitespace() && !",;|\"".contains(letter))
                && !text.starts_with("sep=")
        };
        let (mut head, mut block, mut found) = (Block::default(), Block::default(), 0);
        while found < SAMPLE_LINES && input.next_block(&mut block, after_last_newline)? {
            let lines = block.lines().filter(|line| !line.text.starts_with(['#', '%']));
            found += lines.filter(|line| has_content(line.text)).take(SAMPLE_LINES).count();
            head.text += &block.text;
            head.source = block.source.clone();
            // A file of nothing but hashtags or comments must not be held whole.
            found += usize::from(head.text.len() > 1 << 20);
        }
        head.first_line = 1;
        if head.text.starts_with("%%MatrixMarket") {
            return Err(
                input.error("a Matrix Market file; remove its line of sizes and its banner")
            );
        }
        let lines = || head.lines().filter(|line| has_content(line.text));
        let hashtags = lines().take(SAMPLE_LINES).any(|line| has_hashtag(line.text));
        let plain = Dialect { hashtags, ..Dialect::new(BLANKS) };
        let lines: Vec<_> =
            lines().filter(|line| !plain.is_comment(line.text)).take(SAMPLE_LINES).collect();
        if let Some(line) = lines.last().filter(|line| is_bracketed(line.text)) {
            return Err(
                line.error("a matrix in brackets; write the numbers alone, a row on each line")
            );
        }
        // Titles and headers come first, so the later lines tell more.
        let body: Vec<_> = lines[lines.len() / 2..].iter().map(|line| line.text).collect();
        let mut dialect = Dialect { hashtags, ..Dialect::new(separator(&body)) };
        let mut splitter = dialect.splitter();
        let rows =
            lines.iter().map(|at| Row { line: at.number, cells: splitter.split(at.text).clone() });
        let sample: Vec<_> = rows.filter(|row| !row.cells.is_empty()).collect();
        let shows = |mark: u8| {
            sample.iter().flat_map(|row| &row.cells).any(|cell| {
                cell.as_bytes().contains(&mark)
                    && !may_be_grouped(cell, mark)
                    && number(cell).is_some()
            })
        };
        dialect.decimal_comma = shows(b',') || (dialect.decimal_comma && !shows(b'.'));
        if sample.is_empty() {
            return Err(input.error("there are no rows of data"));
        }
        Ok(Self { input, head: Some(head), dialect, sample })
    }

    /// Passes over all that comes before the sample's row `count`.
    pub(super) fn skip(&mut self, count: usize) {
        let Some(head) = &mut self.head else { return };
        let after_last = || self.sample.last().map_or(1, |row| row.line + 1);
        let line = self.sample.get(count).map_or_else(after_last, |row| row.line);
        let skipped = head.text.split_inclusive('\n').take((line - head.first_line) as usize);
        head.text.drain(..skipped.map(str::len).sum::<usize>());
        head.first_line = line;
    }

    pub(super) fn name(&self) -> &str {
        self.input.name()
    }

    /// Tells the user that a row is taken for a title.
    pub(super) fn note_title(&self, row: &Row) {
        tracing::warn!("{}:{}: skipped as a title or header", self.input.name(), row.line);
    }

    pub(super) fn next_block(&mut self, block: &mut Block) -> Result<bool, FileError> {
        match self.head.take() {
            Some(head) => *block = head,
            None => return self.input.next_block(block, after_last_newline),
        }
        Ok(true)
    }

    pub(super) fn error(&self, line: Option<u64>, cause: impl Into<Cause>) -> FileError {
        match line {
            Some(line) => FileError::at(self.input.name(), line, cause),
            None => self.input.error(cause),
        }
    }
}

/// Whether a line is a row of numbers as Python, R or MATLAB prints it.
fn is_bracketed(line: &str) -> bool {
    let line = line.trim().trim_start_matches("array(");
    let mut cells =
        line.split(['[', ']', ')', ',', ';', ' ', '\t']).filter(|cell| !cell.is_empty());
    (line.starts_with('[') || line.ends_with(']')) && cells.all(|cell| number(cell).is_some())
}

/// Whether a line's second cell is a name that starts with the mark of a comment.
fn has_hashtag(line: &str) -> bool {
    let second = line.split(['\t', ',', ';', '|']).nth(1).or(line.split_whitespace().nth(1));
    !line.starts_with("# ") && second.is_some_and(|cell| is_hashtag(cell.trim()))
}

/// The first of the usual separators that parts most of the lines.
fn separator(lines: &[&str]) -> u8 {
    // Comments are gone by now.
    let splitter = |separator| Dialect { hashtags: true, ..Dialect::new(separator) }.splitter();
    let mut by_blanks = splitter(BLANKS);
    let mut has_decimal_commas = |line: &&str| {
        let cells = by_blanks.split(line);
        let is_sound = |cell: &str| {
            !cell.contains(',')
                || (number(cell).is_some() && !cell.ends_with(',') && !cell.starts_with(','))
        };
        cells.len() > 1 && cells.iter().all(is_sound)
    };
    let commas_are_decimal = lines.iter().all(&mut has_decimal_commas);
    let parts_most = |&separator: &u8| {
        let mut splitter = splitter(separator);
        let parted = lines.iter().filter(|line| splitter.split(line).len() > 1).count();
        2 * parted >= lines.len() && !(separator == b',' && commas_are_decimal)
    };
    b"\t;,|".iter().copied().find(parts_most).unwrap_or(BLANKS)
}
