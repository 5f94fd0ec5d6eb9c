//! Transition matrices, with labels on their rows, their columns, both or neither.

use super::dialect::{Dialect, Splitter, excerpt, number};
use super::table::{Row, Table};
use crate::chain::rows::Rows;
use crate::chain::{Chain, ChainError, Links};
use crate::io::{Block, FileError, Input, map_in_order};
use crate::{Alphabet, Normalization, StateId};

/// Where a matrix stands in the sample of its file.
struct Shape<'a> {
    header: Option<&'a Row>,
    body: &'a [Row],
    has_row_labels: bool,
    /// The most cells in a row of the body.
    width: usize,
}

/// Whether all cells after the first are numbers or empty.
fn is_numeric(row: &Row) -> bool {
    row.cells.len() > 1
        && row.cells.iter().skip(1).all(|cell| cell.is_empty() || number(cell).is_some())
}

fn same_name(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}

/// Whether most of the rows of `body` begin with one of the cells of `header`.
fn labels_rows(header: &Row, body: &[Row]) -> bool {
    let is_listed = |row: &&Row| header.cells.iter().any(|cell| same_name(cell, &row.cells[0]));
    2 * body.iter().filter(is_listed).count() > body.len()
}

/// Whether a row of numbers is yet a header, of states that are named by numbers.
fn is_numbered_header(row: &Row, body: &[Row]) -> bool {
    let counts_from =
        |first: usize| (first..).zip(&row.cells).all(|(n, cell)| cell == n.to_string());
    let has_corner = number(&row.cells[0]).is_none();
    let is_short = body.first().is_some_and(|next| next.cells.len() == row.cells.len() + 1);
    ((has_corner || is_short) && labels_rows(row, body))
        || ((counts_from(0) || counts_from(1)) && (row.cells.len() > 2 || body.len() == 2))
}

impl<'a> Shape<'a> {
    fn of(sample: &'a [Row]) -> Self {
        let mut first = sample.iter().position(is_numeric).unwrap_or(sample.len() - 1);
        let width_from =
            |at: usize| sample[at..].iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut header = (0..first).find(|&at| {
            sample[at].cells.len() + 1 >= width_from(first)
                && labels_rows(&sample[at], &sample[at + 1..])
        });
        if header.is_none() && is_numbered_header(&sample[first], &sample[first + 1..]) {
            header = Some(first).filter(|_| first + 1 < sample.len());
        }
        let header = header.or(first.checked_sub(1).filter(|&above| {
            sample[above].cells.len() > 1
                && sample[above].cells.len().abs_diff(width_from(first)) <= 1
        }));
        first = header.map_or(first, |header| header + 1);
        let (header, body, width) =
            (header.map(|at| &sample[at]), &sample[first..], width_from(first));
        let is_text = |row: &Row| number(&row.cells[0]).is_none();
        let has_row_labels = body.iter().any(|row| is_text(row) && !row.cells[0].is_empty())
            || header.is_some_and(|header| {
                header.cells[0].is_empty()
                    || (labels_rows(header, body)
                        && (is_text(header) || header.cells.len() < width))
            });
        Self { header, body, has_row_labels, width }
    }

    /// The names of the columns, without the corner.
    fn column_names(&self) -> Option<impl Iterator<Item = &'a str>> {
        let cells = &self.header?.cells;
        let names_a_row = self.body.iter().any(|row| same_name(&row.cells[0], &cells[0]));
        let has_corner = cells[0].is_empty()
            || (self.has_row_labels && cells.len() >= self.width && !names_a_row);
        Some(cells.iter().skip(usize::from(has_corner)))
    }
}

/// Whether a file reads better as a matrix than as an edge list.
pub(super) fn is_likely(table: &Table) -> bool {
    let Shape { header, body, has_row_labels, width } = Shape::of(&table.sample);
    let has_fraction_for_node =
        |row: &Row| row.cells.iter().take(2).filter_map(number).any(|x| x > 0.0 && x < 1.0);
    let is_bits = |row: &Row| row.cells.iter().all(|cell| matches!(number(cell), Some(0.0 | 1.0)));
    let has_no_weight = |row: &Row| row.cells.get(2).and_then(number) == Some(0.0);
    2 * body.iter().filter(|row| is_numeric(row)).count() >= body.len()
        && (width > 3
            || header.is_some_and(|top| {
                has_row_labels && (width == 3 || top.cells[0].is_empty()) && labels_rows(top, body)
            })
            || body.iter().any(has_fraction_for_node)
            || (body.iter().all(is_bits) && body.iter().any(has_no_weight)))
}

/// Whether a file is likely a matrix, or is a sound one of probabilities.
pub(super) fn may_be(table: &Table) -> bool {
    let Shape { body, has_row_labels, .. } = Shape::of(&table.sample);
    let sum =
        |row: &Row| row.cells.iter().skip(has_row_labels.into()).filter_map(number).sum::<f64>();
    is_likely(table) || (is_square(table) && body.iter().all(|row| (sum(row) - 1.0).abs() < 1e-6))
}

/// Whether the sample is a square of numbers, apart from any labels.
pub(super) fn is_square(table: &Table) -> bool {
    let Shape { body, has_row_labels, width, .. } = Shape::of(&table.sample);
    body.len() + usize::from(has_row_labels) == width && body.iter().all(is_numeric)
}

/// A square matrix of weights, as it was read.
pub(super) struct Matrix {
    states: Alphabet<StateId>,
    rows: Rows,
    /// Where each row stands in the file.
    lines: Vec<u64>,
}

impl Matrix {
    pub(super) fn into_chain(
        self,
        normalization: Normalization,
        input: &Input,
    ) -> Result<Chain, FileError> {
        let Self { states, rows, lines } = self;
        Chain::from_matrix_rows(states.clone(), rows, normalization).map_err(|cause| {
            if let ChainError::Row { state, .. } = &cause
                && let Some(state) = states.id(state)
            {
                return FileError::at(input.name(), lines[state.index()], cause);
            }
            input.error(cause)
        })
    }

    pub(super) fn into_links(self) -> Links {
        let mut links = Links { nodes: self.states, ..Links::default() };
        self.rows.entries().for_each(|(from, to, weight)| links.push([from, to], weight));
        links
    }
}

/// One row of the file, without its zeros.
struct Parsed {
    line: u64,
    label: Option<String>,
    entries: Vec<(u32, f64)>,
}

pub(super) fn read(mut table: Table) -> Result<Matrix, FileError> {
    let shape = Shape::of(&table.sample);
    let first = table.sample.len() - shape.body.len();
    let titles = first - usize::from(shape.header.is_some());
    table.sample[..titles].iter().for_each(|title| table.note_title(title));
    let named = shape.column_names().map(Alphabet::<StateId>::from_distinct).transpose();
    let named = named.map_err(|twice| table.error(shape.header.map(|row| row.line), twice))?;
    let (dialect, has_labels) = (table.dialect, shape.has_row_labels);
    let columns = named.as_ref().map_or(shape.width - usize::from(has_labels), Alphabet::len);
    table.skip(first);

    let (mut parsed, name) = (Vec::new(), table.name().to_owned());
    let too_tall = || {
        let cause = format!(
            "the matrix is not square: it has {columns} columns and far more rows; an edge list \
             with extra columns needs a header, such as `source target weight time`"
        );
        FileError::new(&name, cause)
    };
    map_in_order(
        rayon::current_num_threads(),
        |block| table.next_block(block),
        || {
            let mut splitter = dialect.splitter();
            move |block: &Block, rows: &mut Vec<Parsed>| {
                parse(block, &mut splitter, dialect, has_labels, columns, rows)
            }
        },
        |rows| {
            parsed.append(rows);
            if parsed.len() > 2 * columns { Err(too_tall()) } else { Ok(()) }
        },
    )?;
    if parsed.len() != columns {
        return Err(table.error(None, ChainError::NotSquare { rows: parsed.len(), columns }));
    }
    let states = match named {
        Some(states) => sort_rows(&mut parsed, &states, &table).map(|()| states)?,
        None => {
            let name = |(row, n): (&Parsed, usize)| row.label.clone().unwrap_or(n.to_string());
            let names = Alphabet::from_distinct(parsed.iter().zip(1..).map(name));
            names.map_err(|twice| table.error(None, twice))?
        }
    };
    let mut rows = Rows::with_capacity(columns, parsed.iter().map(|row| row.entries.len()).sum());
    parsed.iter_mut().for_each(|row| rows.push(std::mem::take(&mut row.entries)));
    Ok(Matrix { states, rows, lines: parsed.iter().map(|row| row.line).collect() })
}

fn parse(
    block: &Block,
    splitter: &mut Splitter,
    dialect: Dialect,
    has_labels: bool,
    columns: usize,
    rows: &mut Vec<Parsed>,
) -> Result<(), FileError> {
    for line in block.lines() {
        let cells = splitter.split(line.text);
        let (filled, mut cells, mut entries) = (cells.len(), cells.iter(), Vec::new());
        let label = if has_labels { cells.next().map(String::from) } else { None };
        for (column, cell) in (0..).zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            let weight = dialect.weight(cell).map_err(|cause| line.error(cause))?;
            entries.extend((weight > 0.0).then_some((column, weight)));
        }
        if filled == 0 {
            continue;
        }
        let found = filled - usize::from(has_labels);
        if !(filled..=splitter.width).contains(&(columns + usize::from(has_labels))) {
            let cause = format!("it has {columns} columns, but this row has {found}");
            return Err(line.error(format!("the matrix is not square: {cause}")));
        }
        rows.push(Parsed { line: line.number, label, entries });
    }
    Ok(())
}

/// Puts labelled rows into the order of the columns.
fn sort_rows(
    rows: &mut [Parsed],
    states: &Alphabet<StateId>,
    table: &Table,
) -> Result<(), FileError> {
    let mut taken = vec![false; states.len()];
    let state_of = |label: &str| {
        let mut alike = states.iter().filter(|(_, name)| same_name(name, label));
        states.id(label).or_else(|| alike.next().map(|(state, _)| state))
    };
    for Parsed { line, label, .. } in &*rows {
        let Some(label) = label else { return Ok(()) };
        let fault = match state_of(label) {
            None => "names no column",
            Some(state) if std::mem::replace(&mut taken[state.index()], true) => "stands twice",
            Some(_) => continue,
        };
        return Err(table.error(Some(*line), format!("the row {:?} {fault}", excerpt(label))));
    }
    rows.sort_by_cached_key(|row| row.label.as_deref().and_then(state_of));
    Ok(())
}
