//! `ngram train`.

use std::path::PathBuf;

use anyhow::Result;
use markov_core::io::composed;
use ngram_hmm::{Counter, Options, Unit};

use super::Destination;
use super::count::TextArgs;
use super::smoothing::SmoothingArgs;
use crate::commands::conflict;
use crate::context::Context;
use crate::progress;

/// Train a model on text or on counts, with Kneser-Ney smoothing by default
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli ngram train fixtures/rhymes.txt --order 3 -o rhymes.arpa
  tagger-cli ngram train corpus.txt.gz --order 5 --prune 0,0,1 --memory 2G -o corpus.bin
  tagger-cli ngram train --counts monday.counts tuesday.counts -o week.bin")]
pub(super) struct Args {
    #[command(flatten)]
    text: TextArgs,
    #[command(flatten)]
    destination: Destination,
    /// Read the files as "n-gram TAB count" lines
    #[arg(long)]
    counts: bool,
    #[command(flatten)]
    smoothing: SmoothingArgs,
    /// Drop n-grams seen at most this often, from unigrams up; the last number holds for the rest
    #[arg(long, value_name = "N,N,...", value_delimiter = ',')]
    prune: Vec<u64>,
    /// Leave no probability for unknown words
    #[arg(long)]
    closed: bool,
    /// Use the words of this file; others count as <unk>, or are an error with --closed
    #[arg(long, value_name = "FILE")]
    vocabulary: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let smoothing = self.smoothing.or(Options::default().smoothing);
        let options =
            Options { smoothing, prune: self.prune, closed: self.closed, ..self.text.options() };
        options.check().unwrap_or_else(|error| conflict(error));
        let mut counter = match &self.vocabulary {
            None => Counter::new(options)?,
            Some(path) => {
                let text = context.open(path)?.read_to_string()?;
                let (text, mut words) = (composed(&text), Vec::new());
                Unit::Words.split(&text, |word| words.push(word));
                Counter::with_words(options, words)?
            }
        };
        self.text.read(&mut counter, self.counts, context)?;
        let stages = progress::steps("training", 3);
        let counts = counter.count().inspect(|_| stages.inc(1))?;
        let estimate = counts.estimate().inspect(|_| stages.inc(1))?;
        self.destination.write(&estimate)
    }
}
