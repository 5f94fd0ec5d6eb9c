//! One file for each format. A new one fills in a [`Syntax`] and takes its place in [`Format`].

pub(super) mod conllu;
pub(super) mod jsonl;
pub(super) mod prose;
pub(super) mod slash;
pub(super) mod tokens;
pub(super) mod vertical;
mod writing;

pub(super) use writing::{Piece, Tagged};

#[cfg(doc)]
use super::Format;
use super::framing::Framing;
use super::record::{Fault, Record, Source};

/// Fills in the record that starts at the given byte, and returns its end.
type Parse = fn(&mut Source, usize, &mut Record) -> Result<usize, Fault>;

/// All that is particular to a format.
pub(super) struct Syntax {
    pub(super) name: &'static str,
    pub(super) extensions: &'static [&'static str],
    pub(super) framing: Framing,
    pub(super) parse: Parse,
    /// Whether a line looks like one from a corpus in this format.
    pub(super) resembles: fn(&str) -> bool,
    pub(super) write: Option<fn(&Tagged, &mut Vec<u8>)>,
    /// A tag with the fixed text around it, which is made once for `write` to copy.
    pub(super) label: fn(&str) -> String,
    /// What is written for a skipped record, given its text, whether that is in this format, and
    /// its fault.
    pub(super) stand_in: fn(&str, bool, &str) -> String,
}

impl Syntax {
    /// A format that can only be read.
    const fn new(name: &'static str, framing: Framing, parse: Parse) -> Self {
        Self {
            name,
            extensions: &[],
            framing,
            parse,
            resembles: |_| false,
            write: None,
            label: str::to_owned,
            stand_in: |_, _, _| "\n".into(),
        }
    }
}
