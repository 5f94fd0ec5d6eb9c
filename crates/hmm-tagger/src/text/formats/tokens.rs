//! A tokenised sentence a line.

use super::{Syntax, prose};
use crate::text::framing::Framing;
use crate::text::record::{Fault, Record, Source};

pub(super) static SYNTAX: Syntax = Syntax::new("tokens", Framing::Line, parse);

fn parse(source: &mut Source, start: usize, record: &mut Record) -> Result<usize, Fault> {
    let end = prose::take_prose(source, Framing::Line, start, record)?;
    source.block.push_runs(start..end, &mut record.words);
    record.end_sentence();
    Ok(end)
}
