//! How a delimited file parts its cells and spells its numbers.

use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::io::composed;

/// Stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    /// Whether the file has shown that its commas are decimal marks.
    pub(super) decimal_comma: bool,
    /// Whether names may start with `#`, so that a comment needs a space after its mark.
    pub(super) hashtags: bool,
}

impl Dialect {
    pub(super) fn new(separator: u8) -> Self {
        Self { separator, decimal_comma: separator == b';', hashtags: false }
    }

    pub(super) fn splitter(self) -> Splitter {
        Splitter { dialect: self, quoted: None, cells: StringRecord::new(), width: 0 }
    }

    pub(super) fn is_comment(self, line: &str) -> bool {
        let line = line.trim_start();
        line.starts_with(['#', '%']) && !(self.hashtags && is_hashtag(line))
    }

    /// A probability or a weight.
    #[inline]
    pub(super) fn weight(self, cell: &str) -> Result<f64, String> {
        match number(cell) {
            Some(_) if self.is_ambiguous(cell) => Err(format!(
                "{cell:?} may be a decimal or a count of thousands; write numbers with one \
                 kind of decimal mark and no grouping"
            )),
            Some(weight) if weight >= 0.0 => Ok(weight),
            Some(_) => Err(format!("{cell} is negative")),
            None => Err(format!("expected a number, found {:?}", excerpt(cell))),
        }
    }

    #[inline]
    pub(super) fn is_ambiguous(self, cell: &str) -> bool {
        may_be_grouped(cell, if self.decimal_comma { b'.' } else { b',' })
    }
}

/// Whether a name starts with the mark of a comment.
pub(super) fn is_hashtag(name: &str) -> bool {
    name.strip_prefix(['#', '%']).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// Whether `mark` stands where it could group thousands, as in `1,234`.
#[inline]
pub(super) fn may_be_grouped(cell: &str, mark: u8) -> bool {
    let bytes = cell.as_bytes();
    (5..=7).contains(&bytes.len())
        && bytes[bytes.len() - 4] == mark
        && bytes[0] != b'0'
        && bytes[bytes.len() - 3..].iter().all(u8::is_ascii_digit)
}

/// A finite number with a decimal point or comma, or a fraction, or a percentage.
#[inline]
pub(super) fn number(cell: &str) -> Option<f64> {
    let spelled_otherwise = || {
        let part = |part: &str| part.trim().replace(',', ".").parse::<f64>().ok();
        let percent = cell.strip_suffix('%').map(|share| (share, "100"));
        let (above, below) = percent.or(cell.split_once('/')).unwrap_or((cell, "1"));
        Some(part(above)? / part(below)?)
    };
    fast_float2::parse(cell).ok().or_else(spelled_otherwise).filter(|number| number.is_finite())
}

/// The start of a cell, to quote in a message.
pub(super) fn excerpt(cell: &str) -> &str {
    cell.char_indices().nth(40).map_or(cell, |(end, _)| &cell[..end])
}

/// NetworkX ends a link with `{}` or `{'weight': 2}`, of which only the number is a cell.
fn without_attributes(line: &str) -> Option<String> {
    let (ends, attributes) = line.trim_end().strip_suffix('}')?.rsplit_once('{')?;
    let weight = attributes.strip_prefix("'weight': ").or(attributes.is_empty().then_some(""))?;
    (ends.ends_with([' ', '\t', ',', ';']) && !weight.contains(','))
        .then(|| [ends, weight].concat())
}

/// Cuts lines into cells.
pub(super) struct Splitter {
    dialect: Dialect,
    /// For the lines that hold quotes. It takes long to build, so it is kept.
    quoted: Option<(Reader<Cursor<Vec<u8>>>, StringRecord)>,
    cells: StringRecord,
    /// The number of cells in the last line, with the empty ones at its end.
    pub(super) width: usize,
}

impl Splitter {
    /// A line's cells, trimmed and composed, up to the last that is not empty. A comment has none.
    pub(super) fn split(&mut self, line: &str) -> &StringRecord {
        let (separator, line) = (self.dialect.separator, composed(line));
        let line = without_attributes(&line).map_or(line, Into::into);
        self.cells.clear();
        let mut in_comment = self.dialect.is_comment(&line);
        let mut keep = |cell: &str| {
            let cell = cell.trim();
            in_comment |= !self.cells.is_empty() && separator == BLANKS && cell == "#";
            if !in_comment && (separator != BLANKS || !cell.is_empty()) {
                self.cells.push_field(cell);
            }
        };
        if line.contains('"') {
            let (reader, record) = self.quoted.get_or_insert_with(|| {
                let mut builder = ReaderBuilder::new();
                builder.has_headers(false).flexible(true).delimiter(separator);
                (builder.from_reader(Cursor::default()), StringRecord::new())
            });
            let line = if separator == BLANKS { line.replace('\t', " ") } else { line.into() };
            // A quote counts only at the very start of a cell.
            let mark = char::from(separator);
            let line = line.replace(&format!("{mark} \""), &format!("{mark}\""));
            *reader.get_mut() = Cursor::new(line.trim_start_matches(' ').into());
            let rewound = reader.seek_raw(SeekFrom::Start(0), Position::new());
            if rewound.and_then(|()| reader.read_record(record)).is_ok() {
                record.iter().for_each(keep);
            }
        } else if separator == BLANKS {
            line.split_ascii_whitespace().for_each(keep);
        } else {
            line.split(char::from(separator)).for_each(&mut keep);
        }
        self.width = self.cells.len();
        let empty = self.cells.iter().rev().take_while(|cell| cell.is_empty()).count();
        self.cells.truncate(self.width - empty);
        &self.cells
    }
}
