//! What a format's file fills in.

use super::Tagged;
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source};

/// Fills in the record that starts at the given byte, and returns its end.
type Parse = fn(&mut Source, usize, &mut Record) -> Result<usize, Fault>;

/// All that is particular to a format.
pub(in crate::text) struct Syntax {
    pub(in crate::text) name: &'static str,
    pub(in crate::text) extensions: &'static [&'static str],
    pub(in crate::text) framing: Framing,
    pub(in crate::text) parse: Parse,
    pub(in crate::text) has_both_columns: bool,
    /// Whether a line looks like one from a corpus in this format.
    pub(in crate::text) resembles: fn(&str) -> bool,
    pub(in crate::text) write: Option<fn(&Tagged, &mut Vec<u8>)>,
    /// A tag with the fixed text around it, which is made once for `write` to copy.
    pub(in crate::text) label: fn(&str) -> String,
    /// What is written for a skipped record, given its text, whether that is in this format, and
    /// its fault.
    pub(in crate::text) stand_in: fn(&str, bool, &str) -> String,
}

impl Syntax {
    /// A format that can only be read.
    pub(super) const fn new(name: &'static str, framing: Framing, parse: Parse) -> Self {
        Self {
            name,
            extensions: &[],
            framing,
            parse,
            has_both_columns: false,
            resembles: |_| false,
            write: None,
            label: str::to_owned,
            stand_in: |_, _, _| "\n".into(),
        }
    }
}
