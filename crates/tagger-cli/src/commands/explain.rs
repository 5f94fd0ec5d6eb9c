//! `explain`: a sentence's trellis, and why the best path won.

mod picture;
mod report;
mod view;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::view::View;
use super::model_args::ModelArgs;
use crate::context::Context;
use crate::output::{self, Output};

/// The longest sentence; a trellis is for reading.
const MAX_WORDS: usize = 1000;

/// Show a sentence's trellis, and why the best path won
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli explain \"Time flies like an arrow.\"
  tagger-cli explain \"Flies like a flower\" --model fixtures/flies-verb.toml -o trellis.svg")]
pub(crate) struct Args {
    /// The sentence
    #[arg(value_name = "SENTENCE", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    model: ModelArgs,
    /// Split the sentence at white space only
    #[arg(long)]
    tokens: bool,
    /// Show up to K tags for each word, besides those of the two best paths
    #[arg(long, value_name = "K", default_value_t = 4)]
    top: usize,
    /// List up to K paths
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u16).range(2..))]
    nbest: u16,
    /// Draw the trellis as SVG
    #[arg(long, conflicts_with = "json")]
    svg: bool,
    /// Write to this file; the extension .svg implies --svg
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let (tagger, sentence) = (self.model.load(context)?, self.words.join(" "));
        let words = if self.tokens {
            sentence.split_whitespace().collect()
        } else {
            tagger.tokenizer().words(&sentence)
        };
        ensure!(words.len() <= MAX_WORDS, "the sentence is over the limit of {MAX_WORDS} words");
        let explanation = tagger.explain(&words, self.nbest.into())?;
        let view = View::new(&explanation, tagger.tags(), self.top);
        let mut out = Output::new(self.output.as_deref())?;
        if context.json {
            output::write_json(&mut out, &view)?;
        } else if self.svg
            || self.output.as_ref().is_some_and(|path| markov_core::io::extension(path) == "svg")
        {
            out.write_all(picture::svg(&view).as_bytes())?;
        } else if !words.is_empty() {
            let choice = anstream::AutoStream::choice(&std::io::stdout());
            let coloured = self.output.is_none() && choice != anstream::ColorChoice::Never;
            out.write_all(report::text(&view, coloured).as_bytes())?;
        }
        out.finish()
    }
}
