//! `ngram score` and `ngram perplexity`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use markov_core::LogProb;
use markov_core::io::{Block, FileError, after_last_newline, map_in_order};
use ngram_hmm::{Model, Sentence};
use serde::Serialize;
use serde_json::json;

use super::ModelArg;
use super::text::{sentences, warn_of_blank_lines};
use crate::context::Context;
use crate::output::{Output, number, table, write_json};

/// Measure how well a model predicts a text
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo \"a zzz\" | tagger-cli ngram perplexity fixtures/tiny.arpa"
)]
pub(super) struct Perplexity {
    #[command(flatten)]
    model: ModelArg,
    /// Texts with a sentence on each line [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Score a blank line as an empty sentence, as KenLM does
    #[arg(long)]
    blank_lines: bool,
}

impl Perplexity {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (model, mut sum) = (self.model.load(context)?, ngram_hmm::Perplexity::default());
        let mut skipped = 0;
        let new_worker = || {
            let mut scorer = model.scorer();
            move |block: &Block, (sum, skipped): &mut (ngram_hmm::Perplexity, u64)| {
                scorer.block(block, |line| {
                    if self.blank_lines || !line.is_blank() {
                        *sum += line.perplexity();
                    } else {
                        *skipped += 1;
                    }
                })
            }
        };
        for input in context.inputs(&self.files) {
            let mut input = sentences(input?)?;
            let read = |block: &mut Block| input.next_block(block, after_last_newline);
            map_in_order::<_, FileError, _>(context.threads(), read, new_worker, |part| {
                let (scored, blank) = std::mem::take(part);
                sum += scored;
                skipped += blank;
                Ok(())
            })?;
        }
        warn_of_blank_lines(skipped);
        let mut out = Output::standard();
        if context.json {
            let facts = json!({
                "perplexity": sum.with_oov(),
                "perplexity_without_oov": sum.without_oov(),
                "tokens": sum.tokens,
                "oov": sum.oov,
                "sentences": sum.sentences,
                "log_prob": sum.log_prob().ln(),
            });
            write_json(&mut out, &facts)?;
        } else {
            let shown = |perplexity: Option<f64>| perplexity.map_or("none".into(), number);
            let rows = [
                ["perplexity".into(), shown(sum.with_oov())],
                ["without unknown words".into(), shown(sum.without_oov())],
                ["tokens".into(), sum.tokens.to_string()],
                ["unknown words".into(), sum.oov.to_string()],
            ];
            out.write_all(table(rows).as_bytes())?;
        }
        out.finish()
    }
}

/// Print the natural logarithm of each line's probability as a sentence
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo \"a b\" | tagger-cli ngram score fixtures/tiny.arpa --words"
)]
pub(super) struct Score {
    #[command(flatten)]
    model: ModelArg,
    /// Texts with a sentence on each line [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also give each word and its own score
    #[arg(long)]
    words: bool,
    /// Print base-10 logarithms, as KenLM does
    #[arg(long)]
    log10: bool,
}

#[derive(Serialize)]
struct Scored<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    word: Option<&'a str>,
    prob: f64,
    log_prob: f64,
    log10_prob: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    words: Vec<Self>,
}

impl<'a> Scored<'a> {
    fn new(word: Option<&'a str>, score: LogProb, words: Vec<Self>) -> Self {
        Self { word, prob: score.prob(), log_prob: score.ln(), log10_prob: score.log10(), words }
    }
}

impl Score {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (args, model, mut out) = (&self, &self.model.load(context)?, Output::standard());
        out.map_lines(context, context.inputs(&self.files), || {
            let mut scorer = model.scorer();
            move |block: &Block, out: &mut Vec<u8>| {
                let mut written = Ok(());
                scorer.block(block, |line| written = args.write(model, line, context.json, out))?;
                Ok(written?)
            }
        })?;
        out.finish()
    }

    fn write(
        &self,
        model: &Model,
        line: Sentence,
        json: bool,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let words = line.words().take(if self.words { usize::MAX } else { 0 });
        let words = words.map(|(word, score)| (model.vocabulary().name(word), score));
        if json {
            let words = words.map(|(word, score)| Scored::new(Some(word), score, Vec::new()));
            return write_json(out, &Scored::new(None, line.log_prob(), words.collect()));
        }
        // The model's weights are good for six decimal places.
        let push = |out: &mut Vec<u8>, score: LogProb| {
            let log = if self.log10 { score.log10() } else { score.ln() };
            out.extend(zmij::Buffer::new().format((log * 1e6).round() / 1e6 + 0.0).as_bytes());
        };
        push(out, line.log_prob());
        for (word, score) in words {
            out.push(b'\t');
            out.extend(word.as_bytes());
            out.push(b' ');
            push(out, score);
        }
        out.write_all(b"\n")
    }
}
