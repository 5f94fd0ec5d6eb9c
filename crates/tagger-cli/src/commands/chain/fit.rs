//! `chain fit`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use markov_core::chain::{Chain, Counts, Estimate, Fasta};
use markov_core::io::{Input, composed, extension};
use ngram_hmm::ChainCounter;
use serde::Serialize;

use crate::commands::conflict;
use crate::context::Context;
use crate::output::{self, Output, number, printable};
use crate::standard::is_standard;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A sequence a line, with white space between the states
    Words,
    /// A sequence a line, in which each letter is a state
    Letters,
    /// A sequence a record, in which each letter is a state
    Fasta,
}

/// Estimate a chain from sequences, with a confidence interval for each transition
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  echo sun sun rain sun | tagger-cli chain fit\n  \
                        tagger-cli chain fit genome.fasta --order 2 --pseudo-count 1 -o dna.toml")]
pub(super) struct Args {
    /// The sequences [default: standard input]
    files: Vec<PathBuf>,
    /// Save the chain here, as .toml, .json or else binary (- prints it), and list no estimates
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What the files hold [default: fasta by extension or a first `>`, else words]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Format>,
    /// Let each state be this many words or letters in a row
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..ngram_hmm::MAX_ORDER as i64))]
    order: u8,
    /// Add this to the count of every start and transition
    #[arg(long, value_name = "K", default_value_t = 0.0)]
    pseudo_count: f64,
    /// List the estimates with intervals at this level, also when saving [default: 0.95]
    #[arg(long, value_name = "LEVEL")]
    confidence: Option<f64>,
}

#[derive(Serialize)]
struct Listing<'a> {
    confidence: f64,
    transitions: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    from: &'a str,
    to: &'a str,
    count: u64,
    prob: f64,
    low: f64,
    high: f64,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let is_printed = self.output.as_deref().is_some_and(is_standard);
        if is_printed && self.confidence.is_some() {
            conflict("the chain and its intervals cannot both go to standard output");
        }
        let (counts, chain) = if self.order == 1 {
            let mut counts = Counts::default();
            self.each_sequence(context, |text, format| {
                match format {
                    Format::Words => counts.add(text.split_ascii_whitespace()),
                    _ => counts.add_letters(text),
                }
                Ok(())
            })?;
            ensure!(!counts.states().is_empty(), "the input holds no sequence");
            let chain = counts.fit(self.pseudo_count);
            (counts, chain?)
        } else {
            let mut histories = ChainCounter::new(self.order.into(), self.pseudo_count)?;
            self.each_sequence(context, |text, format| match format {
                Format::Words => Ok(histories.add_words(text)?),
                _ => Ok(histories.add_letters(text)?),
            })?;
            histories.fit()?
        };
        ensure!(
            counts.has_transitions(),
            "no state follows another: a line is one sequence, with white space between its \
             states, or under --from letters with nothing between them"
        );
        let is_listed =
            !is_printed && (self.output.is_none() || context.json || self.confidence.is_some());
        let confidence = self.confidence.unwrap_or(0.95);
        let estimates = is_listed.then(|| counts.intervals(confidence)).transpose()?;
        self.output.iter().try_for_each(|path| output::write_model(&chain, path, context))?;
        estimates.map_or(Ok(()), |estimates| list(&chain, &estimates, confidence, context))
    }

    fn each_sequence(
        &self,
        context: &Context,
        mut take: impl FnMut(&str, Format) -> Result<()>,
    ) -> Result<()> {
        for input in context.inputs(&self.files) {
            let mut input = input?;
            let format = self.from.map_or_else(|| format_of(&mut input), Ok)?;
            if format == Format::Fasta {
                Fasta::new(&mut input).try_for_each(|record| take(&record?.letters, format))?;
            }
            while let Some(line) = input.next_line()? {
                take(composed(line.text).trim(), format).map_err(|cause| line.error(cause))?;
            }
        }
        Ok(())
    }
}

fn format_of(input: &mut Input) -> Result<Format> {
    let is_named = ["fa", "fasta", "fna", "faa", "ffn", "fas"].contains(&&*extension(input.name()));
    let mut lines = input.peek()?.lines().map(str::trim).filter(|line| !line.is_empty());
    // Words may start with `>` too, but they have blanks between them and are not all bases.
    let is_sequence = |line: &str| {
        line.chars().all(|letter| letter.is_ascii_alphabetic() || "-.*".contains(letter))
            || line.chars().all(|letter| "ACGTUNacgtun0123456789- \t".contains(letter))
    };
    let has_record = lines.by_ref().take(4).any(|line| line.starts_with('>'));
    let first_letters = lines.find(|line| !line.starts_with(['>', ';']));
    let is_fasta = is_named || (has_record && first_letters.is_some_and(is_sequence));
    Ok(if is_fasta { Format::Fasta } else { Format::Words })
}

fn list(chain: &Chain, estimates: &[Estimate], confidence: f64, context: &Context) -> Result<()> {
    let (states, mut out) = (chain.states(), Output::standard());
    let transitions = estimates.iter().map(|&Estimate { from, to, count, low, high }| {
        let prob = chain.transition(from, to);
        Listed { from: states.name(from), to: states.name(to), count, prob, low, high }
    });
    if context.json {
        output::write_json(&mut out, &Listing { confidence, transitions: transitions.collect() })?;
        return out.finish();
    }
    writeln!(out, "from\tto\tcount\tprob\tlow\thigh")?;
    for Listed { from, to, count, prob, low, high } in transitions {
        let ([from, to], numbers) = ([from, to].map(printable), [prob, low, high].map(number));
        writeln!(out, "{from}\t{to}\t{count}\t{}", numbers.join("\t"))?;
    }
    out.finish()
}
