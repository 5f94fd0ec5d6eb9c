//! `ngram count` and `ngram merge`, and the options that training shares with them.

use std::path::PathBuf;

use anyhow::Result;
use ngram_hmm::{Counter, Error, Options, Unit};
use serde_json::json;

use super::order_parser;
use super::text::{sentences, warn_of_blank_lines};
use crate::context::Context;
use crate::output::{Output, write_json};

const MIN_MEMORY: u64 = 1 << 20;

#[derive(clap::Args)]
pub(super) struct TextArgs {
    /// Texts with a sentence on each line [default: standard input]
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// The length of the longest n-grams, from 1 to 8
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = order_parser())]
    order: usize,
    /// Take each letter for a token, with <space> between words
    #[arg(long)]
    letters: bool,
    /// Count a blank line as an empty sentence, as KenLM does
    #[arg(long)]
    blank_lines: bool,
    #[command(flatten)]
    memory: MemoryArg,
}

#[derive(clap::Args)]
struct MemoryArg {
    /// Work in about this much memory, such as 256M or 2G, with the rest in files under TMPDIR
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
}

impl TextArgs {
    pub(super) fn options(&self) -> Options {
        let unit = if self.letters { Unit::Letters } else { Unit::Words };
        let Self { order, blank_lines, memory: MemoryArg { memory }, .. } = *self;
        Options { order, unit, blank_lines, memory, ..Options::default() }
    }

    /// Reads the files as text, or as counts.
    pub(super) fn read(
        &self,
        counter: &mut Counter,
        counts: bool,
        context: &Context,
    ) -> Result<()> {
        for input in context.inputs_with_progress("reading", &self.files) {
            if counts {
                counter.read_counts(&mut input?)?
            } else {
                counter.read_text(&mut sentences(input?)?)?
            }
        }
        warn_of_blank_lines(counter.skipped_lines());
        Ok(())
    }
}

/// Count the n-grams of every order up to N, as sorted "n-gram TAB count" lines
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli ngram count fixtures/rhymes.txt --order 2 -o rhymes.counts"
)]
pub(super) struct Count {
    #[command(flatten)]
    text: TextArgs,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Count {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (mut counter, out) =
            (Counter::new(self.text.options())?, Output::new(self.output.as_deref())?);
        self.text.read(&mut counter, false, context)?;
        write(counter, out, context)
    }
}

/// Add up files of counts, which need not be sorted
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli ngram merge monday.counts tuesday.counts -o week.counts"
)]
pub(super) struct Merge {
    /// Files of "n-gram TAB count" lines [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    memory: MemoryArg,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Merge {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut counter =
            Counter::new(Options { memory: self.memory.memory, ..Options::default() })?;
        let out = Output::new(self.output.as_deref())?;
        context.inputs(&self.files).try_for_each(|input| counter.read_counts(&mut input?))?;
        counter.fit_order_to_counts();
        write(counter, out, context)
    }
}

fn write(counter: Counter, mut out: Output, context: &Context) -> Result<()> {
    let written = if context.json {
        counter.for_each_sorted(|ngram, count| {
            write_json(&mut out, &json!({"ngram": ngram, "count": count}))
        })
    } else {
        counter.write_counts(&mut out)
    };
    match written {
        Ok(()) => out.finish(),
        // Unwrapped, a closed pipe is known for what it is.
        Err(Error::Io(error)) => Err(error.into()),
        Err(error) => Err(error.into()),
    }
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_uppercase();
    let text = text.trim_end_matches(['B', 'I']);
    let power =
        ["K", "M", "G", "T"].iter().position(|unit| text.ends_with(unit)).map_or(0, |at| at + 1);
    let number: f64 = text[..text.len() - power.min(1)].trim().parse().unwrap_or_default();
    let bytes = number * 1024_f64.powi(power as i32);
    if bytes >= MIN_MEMORY as f64 {
        Ok(bytes as usize)
    } else {
        Err("give a size of at least 1M, such as 256M or 2G")
    }
}
