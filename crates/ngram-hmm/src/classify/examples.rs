//! Labelled texts, and the `label TAB text` files that hold them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use markov_core::io::{FileError, Input, composed, unquoted};

use super::MAX_LABELS;

/// What people call the first column in a header row.
const LABEL_TITLES: [&str; 10] =
    ["label", "labels", "class", "category", "type", "tag", "target", "lang", "language", "v1"];

/// What they call the column of texts.
const TEXT_TITLES: [&str; 8] =
    ["text", "message", "sentence", "body", "content", "review", "tweet", "v2"];

/// The last line that may be a title or a header.
const MAX_TITLE_LINES: u64 = 5;

const NO_LABEL: &str = "expected a label, a tab and a text, but the line has one column";
const OTHER_COLUMNS: &str = "this header has other columns than the label and then the text";
const SWAPPED: &str =
    "nearly every line has a label of its own; the label must be the first column";

/// Texts with their labels.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    by_label: BTreeMap<String, Vec<String>>,
    /// Each label that was read from a file, under its lower-case form.
    spellings: HashMap<String, String>,
}

impl Examples {
    /// Adds one text.
    pub fn add(&mut self, label: &str, text: &str) {
        self.by_label.entry(composed(label).into()).or_default().push(text.into());
    }

    /// Adds the `label TAB text` lines of a file, which may also be separated by commas or
    /// semicolons, and quoted as spreadsheets do. Titles, a header and blank rows are skipped.
    ///
    /// # Errors
    ///
    /// Reading fails, a line has no label, two labels differ only in case, or the file seems to
    /// have its columns swapped or a header of unknown names.
    pub fn read(&mut self, input: &mut Input<'_>) -> Result<(), FileError> {
        let (separator, mut headings) = (separator(input.peek()?), Vec::new());
        let mut shape = Shape { labels_before: self.by_label.len(), ..Shape::default() };
        while let Some(line) = input.next_line()? {
            let padding = |letter: char| letter == separator || letter.is_whitespace();
            let row = line.text.trim_end_matches(padding);
            let early = shape.rows == 0 && line.number <= MAX_TITLE_LINES;
            let (label, text) = match line.text.split_once(separator) {
                _ if row.is_empty() => continue,
                _ if early && names_other_columns(row, separator) => {
                    return Err(line.error(OTHER_COLUMNS));
                }
                _ if early && is_heading(row, separator) => {
                    headings.push(line.number);
                    continue;
                }
                Some(fields) => fields,
                None => return Err(line.error(NO_LABEL)),
            };
            let text = text.trim_end_matches(padding).trim_start();
            if separator != '\t' && text.starts_with('"') && unquoted(text).is_none() {
                let cause = "a quoted text must close on its line, with no column after it";
                return Err(line.error(cause));
            }
            let cells = [label, text].map(content);
            let [label, text] = cells.each_ref().map(|cell| cell.trim());
            self.check_label(label).map_err(|cause| line.error(cause))?;
            self.add(label, text);
            shape.add(line.number, label, text);
        }
        if let (0, &[first, _, ..]) = (shape.rows, &headings[..]) {
            return Err(FileError::at(input.name(), first, NO_LABEL));
        }
        shape.check(self, separator, input.name())?;
        for line in headings {
            tracing::warn!("{}:{line}: skipped as a title or header", input.name());
        }
        Ok(())
    }

    fn check_label(&mut self, label: &str) -> Result<(), String> {
        let (label, labels) = (composed(label), self.spellings.len() as u64);
        let spelled =
            self.spellings.entry(label.to_lowercase()).or_insert_with(|| label.to_string());
        if label.is_empty() {
            Err("the label is empty".into())
        } else if *spelled != label {
            Err(format!("the labels {spelled:.40} and {label:.40} differ only in case"))
        } else if labels > MAX_LABELS {
            Err(format!("there are over {MAX_LABELS} labels; the label must be the first column"))
        } else {
            Ok(())
        }
    }

    pub(super) fn by_label(&self) -> &BTreeMap<String, Vec<String>> {
        &self.by_label
    }
}

/// What a file's rows look like as a whole, which shows whether its columns were misread.
#[derive(Default)]
struct Shape {
    labels_before: usize,
    rows: usize,
    rows_with_more_columns: usize,
    label_bytes: usize,
    text_bytes: usize,
    /// The line and label of the first row, if its text is one word as a column's name would be.
    possible_header: Option<(u64, String)>,
}

impl Shape {
    fn add(&mut self, line: u64, label: &str, text: &str) {
        if self.rows == 0 && !text.contains([' ', '.']) {
            self.possible_header = Some((line, label.into()));
        }
        self.rows += 1;
        self.rows_with_more_columns += usize::from(text.contains('\t'));
        self.label_bytes += label.len();
        self.text_bytes += text.len();
    }

    fn check(self, examples: &Examples, separator: char, name: &str) -> Result<(), FileError> {
        let Self { rows, label_bytes, text_bytes, .. } = self;
        let mostly_new = rows >= 4 && 4 * (examples.by_label.len() - self.labels_before) > 3 * rows;
        if mostly_new && (label_bytes > 2 * text_bytes || (separator != '\t' && rows > 20)) {
            return Err(FileError::new(name, SWAPPED));
        } else if rows > 1 && (self.rows_with_more_columns == rows || text_bytes == 0) {
            return Err(FileError::new(name, "expected two columns, the label and the text"));
        }
        let mut lone = examples.by_label.iter().filter(|(_, texts)| texts.len() == 1);
        match (self.possible_header, lone.next(), lone.next()) {
            (Some((line, label)), Some((only, _)), None) if *only == label && rows > 4 => {
                let advice = "remove this line if it is a header, or else move it down";
                Err(FileError::at(
                    name,
                    line,
                    format!("no other line has the label {label:.40}; {advice}"),
                ))
            }
            _ => Ok(()),
        }
    }
}

fn content(cell: &str) -> Cow<'_, str> {
    unquoted(cell.trim()).unwrap_or(cell.into())
}

fn as_title(cell: &str) -> String {
    content(cell).trim().to_lowercase()
}

/// A tab if half of the first lines have one, or else the mark that comes first in half of them.
fn separator(start: &str) -> char {
    let lines: Vec<_> = start.lines().filter(|line| !line.trim().is_empty()).take(64).collect();
    let parts = |mark: char, line: &str| match mark {
        '\t' => line.contains(mark),
        _ => line.matches([',', ';', '|']).next().is_some_and(|first| first.starts_with(mark)),
    };
    let parts_half =
        |&mark: &char| 2 * lines.iter().filter(|line| parts(mark, line)).count() >= lines.len();
    ['\t', ',', ';', '|'].into_iter().find(parts_half).unwrap_or('\t')
}

/// Whether a row before the data is a title of one cell, or a header with a usual first name.
fn is_heading(row: &str, separator: char) -> bool {
    row.split_once(separator).is_none_or(|(label, text)| {
        text.split(' ').count() <= 2 && LABEL_TITLES.contains(&&*as_title(label))
    })
}

/// Whether a row is a header that has the text first, or a third column.
fn names_other_columns(row: &str, separator: char) -> bool {
    let cells: Vec<_> = row.split(separator).map(as_title).collect();
    let column = |titles: &[&str]| cells.iter().position(|cell| titles.contains(&cell.as_str()));
    column(&LABEL_TITLES)
        .zip(column(&TEXT_TITLES))
        .is_some_and(|(label, _)| label > 0 || cells.len() > 2)
}
