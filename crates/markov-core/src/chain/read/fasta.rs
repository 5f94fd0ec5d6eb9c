//! Sequences of bases or amino acids in FASTA.

use crate::io::{FileError, Input, Line};

/// One sequence of a FASTA file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// The first word of the line that introduces it.
    pub name: String,
    /// Its letters in upper case, and any `*` for a stop. Gaps, blanks and numbering are left out.
    pub letters: String,
}

/// The records of a FASTA file, one at a time.
///
/// ```
/// use markov_core::chain::Fasta;
/// use markov_core::io::Input;
///
/// let mut input = Input::from_text("genes.fa", ">one a short gene\r\natg TAA\r\n>two\nAC\n");
/// let record = Fasta::new(&mut input).next().unwrap()?;
/// assert_eq!((&*record.name, &*record.letters), ("one", "ATGTAA"));
/// # Ok::<(), markov_core::io::FileError>(())
/// ```
pub struct Fasta<'a, 'b> {
    input: &'a mut Input<'b>,
    /// The record whose letters are being read.
    open: Option<Record>,
    /// Whether a title stood where the first record should.
    has_title: bool,
}

impl<'a, 'b> Fasta<'a, 'b> {
    /// Starts to read.
    pub fn new(input: &'a mut Input<'b>) -> Self {
        Self { input, open: None, has_title: false }
    }

    fn read(&mut self) -> Result<Option<Record>, FileError> {
        const NO_NAME: &str = "FASTA needs a line that starts with `>` before each sequence";
        while let Some(line) = self.input.next_line()? {
            let text = line.text.trim();
            if let Some(title) = text.strip_prefix('>') {
                let name = title.split_whitespace().next().unwrap_or_default().into();
                self.has_title = false;
                if let Some(record) = self.open.replace(Record { name, letters: String::new() }) {
                    return Ok(Some(record));
                }
            } else if text.is_empty() || text.starts_with([';', '#']) {
                continue;
            } else if let Some(record) = &mut self.open {
                add_letters(Line { text, ..line }, &mut record.letters)?;
            } else if text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                return Err(line.error(NO_NAME));
            } else {
                self.has_title = true;
            }
        }
        if std::mem::take(&mut self.has_title) {
            return Err(self.input.error(NO_NAME));
        }
        Ok(self.open.take())
    }
}

fn add_letters(line: Line, letters: &mut String) -> Result<(), FileError> {
    let start = letters.len();
    if letters.capacity() - start < line.text.len() {
        // Doubling would set aside hundreds of megabytes beside a chromosome.
        letters.reserve_exact(line.text.len() + if start < 1 << 20 { start } else { start / 8 });
    }
    // Without an early exit, this check runs on whole vectors.
    if line.text.bytes().fold(true, |all, byte| all & byte.is_ascii_alphabetic()) {
        letters.push_str(line.text);
    } else {
        for letter in line.text.chars() {
            match letter {
                'a'..='z' | 'A'..='Z' | '*' => letters.push(letter),
                '0'..='9' | '-' | '.' | ' ' | '\t' => {}
                _ => return Err(line.error(format!("{letter:?} is no base or amino acid"))),
            }
        }
    }
    letters[start..].make_ascii_uppercase();
    Ok(())
}

impl Iterator for Fasta<'_, '_> {
    type Item = Result<Record, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
