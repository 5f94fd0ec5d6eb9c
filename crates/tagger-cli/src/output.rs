//! Where results go, and how numbers and tables look.

use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use markov_core::LogProb;
use markov_core::handwritten::{Stored, Syntax};
use markov_core::io::{AtomicFile, Block, FileError, Input, after_last_newline, map_in_order};
use serde::Serialize;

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

/// A number for people to read: seven significant digits, without trailing zeros.
pub(crate) fn number(value: f64) -> String {
    pushed(|text| push_number(text, value))
}

/// A probability for people to read, also where it is too small for an `f64`.
pub(crate) fn probability(log_prob: LogProb) -> String {
    pushed(|text| push_probability(text, log_prob))
}

fn pushed(push: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut text = Vec::with_capacity(16);
    push(&mut text);
    String::from_utf8(text).unwrap_or_default()
}

/// Appends a [`number`].
pub(crate) fn push_number(text: &mut Vec<u8>, value: f64) {
    if !value.is_finite() || value == 0.0 {
        return text.extend((value + 0.0).to_string().bytes());
    }
    // Scaling by hand, in two halves that cannot overflow, is several times faster than `{:.6e}`,
    // which shows on a million lines of results.
    let scale =
        |shift: i32| value.abs() * power_of_ten(shift / 2) * power_of_ten(shift - shift / 2);
    let shift = 6 - decimal_exponent(value.abs());
    let shift = shift - i32::from(scale(shift) >= 1e7);
    let scaled = scale(shift);
    let mut buffer = itoa::Buffer::new();
    let padded = buffer.format((scaled + 0.5) as u32).as_bytes();
    let digits = &padded[..padded.iter().rposition(|&digit| digit != b'0').map_or(0, |at| at + 1)];
    let exponent = padded.len() as i32 - 1 - shift;
    text.extend((value < 0.0).then_some(b'-'));
    if (-4..0).contains(&exponent) {
        text.extend(&b"0.000"[..(1 - exponent) as usize]);
        return text.extend(digits);
    }
    let is_plain = (0..15).contains(&exponent);
    let places = if is_plain { exponent as usize + 1 } else { 1 };
    let (whole, fraction) = digits.split_at(places.min(digits.len()));
    text.extend(whole);
    text.extend(std::iter::repeat_n(b'0', places - whole.len()));
    text.extend((!fraction.is_empty()).then_some(b'.'));
    text.extend(fraction);
    if !is_plain {
        text.push(b'e');
        text.extend(itoa::Buffer::new().format(exponent).as_bytes());
    }
}

/// The exponent of `value` in scientific notation, or one less.
fn decimal_exponent(value: f64) -> i32 {
    match (value.to_bits() >> 52) as i32 {
        0 => value.log10().floor() as i32,
        // The factor is log10(2).
        biased => ((biased - 1023) * 315_653) >> 20,
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    static POWERS: LazyLock<[f64; 340]> =
        LazyLock::new(|| std::array::from_fn(|index| 10_f64.powi(index as i32 - 170)));
    POWERS[(exponent + 170) as usize]
}

/// Appends a [`probability`].
pub(crate) fn push_probability(text: &mut Vec<u8>, log_prob: LogProb) {
    let prob = log_prob.prob();
    if prob.is_normal() || !log_prob.is_possible() {
        return push_number(text, prob);
    }
    let exponent = log_prob.log10().floor();
    push_number(text, 10_f64.powf(log_prob.log10() - exponent));
    text.extend(format!("e{exponent}").bytes());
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

#[test]
fn numbers_keep_seven_digits() {
    let exact = ["0", "1", "-0.25", "1200", "0.0001", "1e-5", "-3.731903e-6", "1.5e300", "-inf"];
    for text in exact {
        assert_eq!(number(text.parse().unwrap()), text);
    }
    let rounded = [0.999_999_99, 2.0 / 3.0, 123_456_789.0, 5e-324].map(number);
    assert_eq!(rounded, ["1", "0.6666667", "123456800", "4.940656e-324"]);
    for value in (-1074..1024).map(|exponent| f64::from(exponent).exp2() * 1.001) {
        assert_eq!(number(value).parse::<f64>(), format!("{value:.6e}").parse());
    }
    assert_eq!(probability(LogProb::from_log10(-400.5)), "3.162278e-401");
}
