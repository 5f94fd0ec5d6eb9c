//! Reading ARPA files: the header, and the order of the sections.

use markov_core::io::words::Text;
use markov_core::io::{Block, Cause, FileError, Input, after_last_newline};

use super::section::Sections;
use crate::model::Header;
use crate::{Error, MAX_ORDER, Model, Unit};

/// How many lines of free text may come before `\data\`.
const MAX_PREAMBLE_LINES: u64 = 1000;

/// How the files of KenLM's `build_binary` start.
const KENLM_SIGNATURE: &str = "mmap lm ";

const NOT_ARPA: &str =
    "not an n-gram model: it is not binary, and has no \\data\\ line as ARPA has";

impl Model {
    /// Whether text starts as an ARPA file does.
    #[doc(hidden)]
    pub fn is_arpa(start: &str) -> bool {
        start.lines().take(MAX_PREAMBLE_LINES as usize).any(is_data_line)
    }

    /// Reads an ARPA file. It may be pruned or lack `<unk>`, and its lines may be in any order
    /// within their sections.
    ///
    /// # Errors
    ///
    /// Reading fails, a line is malformed, or the sections disagree with the header.
    pub fn read_arpa(input: &mut Input<'_>) -> Result<Self, FileError> {
        let (unit, sizes, mut last_line) = read_header(input)?;
        let (mut sections, mut block) =
            (Sections::new(input.name(), sizes.len()), Block::default());
        while input.next_block(&mut block, after_last_newline)? {
            let mut entries = Vec::new();
            for line in block.lines() {
                let text = line.text.trim_ascii();
                last_line = line.number;
                if !text.starts_with('\\') {
                    entries.extend(
                        (!text.is_empty())
                            .then_some((line.number, Text::part_of(&block.text, text))),
                    );
                    continue;
                }
                sections.add(&std::mem::take(&mut entries))?;
                let (order, found) = sections.progress();
                let wanted = if order == sizes.len() { "\\end\\".into() } else { title(order + 1) };
                if found != sizes[order - 1] {
                    let stated = sizes[order - 1];
                    return Err(line.error(format!(
                        "the header gives {stated} {order}-grams, but there are {found}"
                    )));
                } else if !text.eq_ignore_ascii_case(&wanted) {
                    return Err(line.error(format!("expected {wanted}, found {text:.40}")));
                }
                if let Some((vocabulary, levels)) = sections.end()? {
                    // A gzipped file's checksum comes last.
                    while input.next_line()?.is_some() {}
                    return Ok(Self {
                        header: Header { order, unit, smoothing: None },
                        vocabulary,
                        levels,
                    });
                }
            }
            // A last line with no line end is where the file was cut, and that is the cause to give.
            entries.pop_if(|_| !block.text.ends_with('\n'));
            sections.add(&entries)?;
        }
        let (order, found) = sections.progress();
        let cause = format!(
            "the file is cut short: it has {found} of {} {order}-grams and no \\end\\",
            sizes[order - 1]
        );
        Err(FileError::at(input.name(), last_line, cause))
    }
}

fn is_data_line(line: &str) -> bool {
    line.trim_ascii().eq_ignore_ascii_case("\\data\\")
}

fn title(order: usize) -> String {
    format!("\\{order}-grams:")
}

/// Reads up to the title of the unigrams. Gives the unit, each order's size, and that line's number.
fn read_header(input: &mut Input<'_>) -> Result<(Unit, Vec<usize>, u64), FileError> {
    let (mut unit, mut sizes, mut data_line) = (Unit::Words, Vec::new(), None);
    while let Some(line) = input.next_line()? {
        let text = line.text.trim_ascii();
        if data_line.is_none() && line.number > MAX_PREAMBLE_LINES {
            break;
        } else if line.number == 1 && text.starts_with(KENLM_SIGNATURE) {
            return Err(
                input.error("this is KenLM's own binary format; give the ARPA file instead")
            );
        } else if data_line.is_none() {
            unit = if text == super::LETTERS { Unit::Letters } else { unit };
            data_line = is_data_line(text).then_some(line.number);
        } else if !sizes.is_empty() && text.eq_ignore_ascii_case(&title(1)) {
            return Ok((unit, sizes, line.number));
        } else if !text.is_empty() {
            sizes.push(parse_size(text, sizes.len() + 1).map_err(|cause| line.error(cause))?);
            data_line = Some(line.number);
        }
    }
    Err(match data_line {
        Some(line) => FileError::at(input.name(), line, "the file is cut short in its header"),
        None => input.error(NOT_ARPA),
    })
}

fn parse_size(line: &str, order: usize) -> Result<usize, Cause> {
    let packed = line.split_ascii_whitespace().collect::<String>().to_ascii_lowercase();
    match packed.strip_prefix(&format!("ngram{order}=")).map(str::parse::<u32>) {
        Some(Ok(_)) if order > MAX_ORDER => Err(Error::Order(order).into()),
        Some(Ok(size)) if size < u32::MAX => Ok(size as usize),
        _ => Err(format!(
            "expected \"ngram {order}=COUNT\" with a count below 2^32, found {line:.40}"
        )
        .into()),
    }
}
