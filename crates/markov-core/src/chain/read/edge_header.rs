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

/// Words that may follow those above, as in `FromNodeId`.
const ENDINGS: &[&str] = &["", "id", "node", "nodeid", "state", "page", "url", "name", "vertex"];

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
        let find = |words: &[&str]| {
            header.cells.iter().position(|cell| {
                let cell = cell.to_lowercase().replace(['_', '-', ' ', '.'], "");
                let mut endings = words.iter().filter_map(|word| cell.strip_prefix(word));
                endings.any(|ending| ENDINGS.contains(&ending))
            })
        };
        let ends = [find(SOURCES)?, find(TARGETS)?];
        Some(Self { ends, weight: find(WEIGHTS), width: header.cells.len() })
    }
}

/// Whether one of the first rows is a header that names the two ends of a link.
pub(super) fn is_named(table: &Table) -> bool {
    let width = table.sample[table.sample.len() - 1].cells.len();
    let mut rows =
        (0..table.sample.len().min(4)).filter(|&at| table.sample[at].cells.len() >= width);
    rows.any(|at| Columns::named(&table.sample[at]).is_some() && !recurs(&table.sample, at))
}

/// Whether one of a row's first two cells is also one of a later row's, and so names a node.
fn recurs(sample: &[Row], at: usize) -> bool {
    let ends = |row: &Row| {
        row.cells
            .iter()
            .take(2)
            .filter(|cell| !cell.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let own = ends(&sample[at]);
    sample[at + 1..].iter().flat_map(ends).any(|name| own.contains(&name))
}

/// Skips any titles and header. `header` says whether there is one, if the user knows.
pub(super) fn skip(table: &mut Table, header: Option<bool>) -> Result<Columns, FileError> {
    let sample = &table.sample;
    let mut widths: Vec<_> = sample[sample.len() / 2..].iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let width = widths[widths.len() / 2].max(2);
    let is_numeric = |row: &Row, cell| row.cells.get(cell).and_then(number).is_some();
    let has_weight = |row: &Row| width == 3 && is_numeric(row, 2);

    let (mut first, mut columns) = (0, None);
    while let [row, rest @ ..] = &sample[first..]
        && columns.is_none()
    {
        let named =
            Columns::named(row).filter(|_| row.cells.len() >= width && header != Some(false));
        let is_unlike_rest = !rest.is_empty()
            && (row.cells.len() != width
                || (!has_weight(row) && rest.iter().any(has_weight))
                || (rest.len() > 1
                    && (0..2).all(|cell| {
                        !is_numeric(row, cell) && rest.iter().any(|row| is_numeric(row, cell))
                    })
                    && rest[rest.len() / 2..]
                        .iter()
                        .all(|row| is_numeric(row, 0) && is_numeric(row, 1))));
        if header == Some(true) && row.cells.len() >= width {
            columns = named.or(Some(Columns::plain(width > 2)));
        } else if recurs(sample, first)
            || (0..2).all(|cell| is_numeric(row, cell))
            || has_weight(row)
        {
            break;
        } else if named.is_some() {
            columns = named;
        } else if is_unlike_rest && header != Some(false) {
            table.note_title(row);
        } else {
            break;
        }
        first += 1;
    }
    let mut columns = columns.unwrap_or(Columns::plain(width > 2));
    if let (None, Some(row)) = (columns.weight, sample.get(first)) {
        // The only other column is the weight, whatever it is called, if it holds numbers.
        let other = (0..3).find(|cell| !columns.ends.contains(cell));
        columns.weight =
            other.filter(|&cell| columns.width == 3 && cell == 2 && is_numeric(row, cell));
    }
    if first == sample.len() {
        return Err(table.error(None, "there are no links"));
    }
    table.skip(first);
    Ok(columns)
}
