//! Where an edge list's links begin, and which column holds what.

use super::dialect::number;
use super::table::{Row, Table};
use crate::io::FileError;

const SOURCES: &[&str] = &[
    "source", "src", "from", "origin", "start", "tail", "parent", "citing", "sender", "follower",
    "node1", "nodea", "vertex1", "id1",
];
const TARGETS: &[&str] = &[
    "target",
    "tgt",
    "to",
    "destination",
    "dest",
    "dst",
    "end",
    "head",
    "child",
    "cited",
    "receiver",
    "recipient",
    "followee",
    "node2",
    "nodeb",
    "vertex2",
    "id2",
];
const WEIGHTS: &[&str] = &["weight", "w", "count", "prob", "probability", "p", "value", "rate"];

/// Columns of numbers that are no weights.
const OTHERS: &[&str] =
    &["", "time", "timestamp", "ts", "date", "year", "index", "key", "edge", "type", "label"];

/// Words that may follow those above, as in `FromNodeId`.
const ENDINGS: &[&str] =
    &["", "id", "node", "nodeid", "state", "page", "url", "name", "vertex", "user", "title"];

/// Whether a heading is one of `words`, however it is spelled.
fn is_among(cell: &str, words: &[&str]) -> bool {
    let cell = cell.to_lowercase().replace(['_', '-', ' ', '.'], "");
    words.iter().filter_map(|word| cell.strip_prefix(word)).any(|end| ENDINGS.contains(&end))
}

/// The places of a link's parts among a line's cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Columns {
    pub(super) ends: [usize; 2],
    pub(super) weight: Option<usize>,
    /// The most cells in a line.
    pub(super) width: usize,
}

impl Columns {
    pub(super) fn plain(weighted: bool) -> Self {
        Self { ends: [0, 1], weight: weighted.then_some(2), width: 2 + usize::from(weighted) }
    }

    /// The columns that a header names, if it names both ends.
    fn named(header: &Row) -> Option<Self> {
        let find = |words| header.cells.iter().position(|cell| is_among(cell, words));
        let ends = [find(SOURCES)?, find(TARGETS)?];
        Some(Self { ends, weight: find(WEIGHTS), width: header.cells.len() })
    }
}

/// Whether one of the first rows is a header that names the two ends of a link.
pub(super) fn is_named(table: &Table) -> bool {
    let (sample, width) = (&table.sample, usual_width(&table.sample));
    let is_header = |at: usize| {
        let (row, rest) = (&sample[at], &sample[at + 1..]);
        row.cells.len() >= width && Columns::named(row).is_some() && !is_link(row, rest, width)
    };
    (0..sample.len().min(4)).any(is_header)
}

/// How many rows are titles or a header, and the columns. `header` says whether there is one, if
/// the user knows.
pub(super) fn find(table: &Table, header: Option<bool>) -> Result<(usize, Columns), FileError> {
    let (sample, width) = (&table.sample, usual_width(&table.sample));
    let (mut first, mut columns, mut titles) = (0, None, Vec::new());
    while let ([row, rest @ ..], None, None | Some(true)) = (&sample[first..], columns, header) {
        let named = Columns::named(row).filter(|_| row.cells.len() >= width);
        if header == Some(true) && row.cells.len() >= width {
            columns = named.or(Some(Columns::plain(width > 2)));
        } else if is_link(row, rest, width) && named.is_none_or(|named| named.weight.is_none()) {
            break;
        } else if named.is_some() {
            columns = named;
        } else if width == 2 && row.cells.iter().any(|cell| cell.eq_ignore_ascii_case("weight")) {
            return Err(table.error(Some(row.line), "the header lacks a source or a target"));
        } else if is_unlike(row, rest, width) {
            titles.push(row);
        } else {
            break;
        }
        first += 1;
    }
    if columns.is_none() && (width > 3 || titles.len() > sample.len() - first) {
        let cause = "this is no edge list, whose lines hold a source, a target and perhaps a weight; \
                     more columns need a header, such as `source target weight time`";
        return Err(table.error(sample.get(sample.len() / 2).map(|row| row.line), cause));
    }
    titles.into_iter().for_each(|title| table.note_title(title));
    let Some(row) = sample.get(first) else { return Err(table.error(None, "there are no links")) };
    let mut columns = columns.unwrap_or(Columns::plain(width > 2));
    // A third and last column of numbers holds the weights, unless its heading denies it.
    if columns.width == 3 && !columns.ends.contains(&2) && is_numeric(row, 2) {
        let heading = sample[..first].last().and_then(|header| header.cells.get(2));
        columns.weight = (!heading.is_some_and(|cell| is_among(cell, OTHERS))).then_some(2);
    }
    Ok((first, columns))
}

fn usual_width(sample: &[Row]) -> usize {
    let mut widths: Vec<_> = sample[sample.len() / 2..].iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    widths[widths.len() / 2].max(2)
}

fn is_numeric(row: &Row, cell: usize) -> bool {
    row.cells.get(cell).and_then(number).is_some()
}

/// Whether a row is meant as a link, if perhaps a faulty one, and so must never be skipped: it has
/// a weight, or its ends are numbers, or one of them is a node of the later rows.
fn is_link(row: &Row, rest: &[Row], width: usize) -> bool {
    let words: Vec<_> = row.cells[0].split_whitespace().collect();
    let is_parted_by_blanks = row.cells.len() == 1 && words.len() == width;
    let mut ends = if is_parted_by_blanks { words } else { row.cells.iter().collect() };
    ends.truncate(2);
    let mut later = rest.iter().flat_map(|row| row.cells.iter().take(2));
    (width == 3 && is_numeric(row, 2))
        || ends.iter().all(|end| number(end).is_some())
        || later.any(|name| !name.is_empty() && ends.contains(&name))
}

/// Whether a row differs from the later ones in its number of cells, or has words where they
/// have numbers.
fn is_unlike(row: &Row, rest: &[Row], width: usize) -> bool {
    let is_heading = |cell: usize| {
        !is_numeric(row, cell) && rest[rest.len() / 2..].iter().all(|row| is_numeric(row, cell))
    };
    !rest.is_empty()
        && (row.cells.len() != width
            || (width == 3 && is_heading(2))
            || (rest.len() > 1 && is_heading(0) && is_heading(1)))
}
