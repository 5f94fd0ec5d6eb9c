//! Where results go, and how they look.

mod numbers;

use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;

use anyhow::Result;
use markov_core::handwritten::{Stored, Syntax};
use markov_core::io::{AtomicFile, Block, FileError, Input, after_last_newline, map_in_order};
use serde::Serialize;

pub(crate) use self::numbers::{number, probability, push_number, push_probability};
use crate::context::Context;
use crate::standard::is_standard;

/// Buffered results, for standard output or for a file that appears once it is whole.
/// Write errors name their target.
pub(crate) enum Output {
    Standard(BufWriter<Stdout>),
    File(AtomicFile),
}

impl Output {
    pub(crate) fn standard() -> Self {
        Self::Standard(BufWriter::with_capacity(32 << 10, io::stdout()))
    }

    /// Standard output for no path or `-`.
    pub(crate) fn new(path: Option<&Path>) -> Result<Self> {
        Ok(match path.filter(|&path| !is_standard(path)) {
            Some(path) => Self::File(AtomicFile::create(path)?),
            None => Self::standard(),
        })
    }

    /// Must end every successful run: a file is thrown away without it.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.flush()?;
        if let Self::File(file) = self {
            file.commit()?;
        }
        Ok(())
    }

    /// Turns each line of the inputs into output, on all threads and in order. Answers are
    /// flushed as they come, for programs that write a line and wait.
    pub(crate) fn map_lines<Worker>(
        &mut self,
        context: &Context,
        inputs: impl Iterator<Item = Result<Input<'static>, FileError>>,
        new_worker: impl Fn() -> Worker + Sync,
    ) -> Result<()>
    where
        Worker: FnMut(&Block, &mut Vec<u8>) -> Result<()>,
    {
        for input in inputs {
            let mut input = input?;
            let read = |block: &mut Block| Ok(input.next_block(block, after_last_newline)?);
            map_in_order(context.threads(), read, &new_worker, |bytes| self.drain(bytes))?;
        }
        Ok(())
    }

    /// Writes, flushes and empties `bytes`.
    pub(crate) fn drain(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        self.write_all(bytes)?;
        bytes.clear();
        Ok(self.flush()?)
    }

    #[cold]
    fn named(&self, error: io::Error) -> io::Error {
        let kind = error.kind();
        match self {
            Self::Standard(_) => io::Error::new(kind, FileError::new("standard output", error)),
            Self::File(file) => io::Error::new(kind, file.error(error)),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(writer) => writer,
            Self::File(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes).map_err(|error| self.named(error))
    }

    /// JSON comes a few bytes at a time, which the buffer's own method takes without a call.
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        let written = match self {
            Self::Standard(writer) => writer.write_all(bytes),
            Self::File(file) => file.write_all(bytes),
        };
        written.map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush().map_err(|error| self.named(error))
    }
}

/// Saves a model that has a text form, or prints that for `-`.
pub(crate) fn write_model(model: &impl Stored, path: &Path, context: &Context) -> Result<()> {
    if !is_standard(path) {
        return Ok(model.save(path)?);
    }
    let mut out = Output::standard();
    let syntax = if context.json { Syntax::Json } else { Syntax::Toml };
    out.write_all(model.to_text(syntax).as_bytes())?;
    out.finish()
}

/// Writes `value` as one line of JSON. Minus infinity becomes `null`.
pub(crate) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

/// A name from a user's file, with control characters escaped so that it stays in its cell.
pub(crate) fn printable(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_control() { text.extend(letter.escape_default()) } else { text.push(letter) }
    }
    text
}

/// Rows in aligned columns, each line ended by a newline. A header is just the first row.
pub(crate) fn table<Row>(rows: impl IntoIterator<Item = Row>) -> String
where
    Row: IntoIterator<Item: AsRef<str>>,
{
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    for row in rows {
        table.add_row(row.into_iter().map(|cell| printable(cell.as_ref())));
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
