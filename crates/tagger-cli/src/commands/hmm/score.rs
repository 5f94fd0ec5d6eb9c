//! `hmm score` and `hmm path`: the probabilities of a sequence and of a path.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use markov_core::LogProb;
use markov_core::io::{Block, Input, after_last_newline, composed, map_in_order};
use serde::Serialize;

use super::model::with_model;
use super::notation::{Notation, Reader};
use super::sequences::{Batch, Sequences, push};
use crate::context::Context;
use crate::output::{self, Output};

/// A longer line is not held in memory.
const LONG_LINE_BYTES: usize = 2 << 20;

/// A probability as JSON has it.
#[derive(Serialize)]
pub(super) struct Probability {
    prob: f64,
    log_prob: f64,
}

impl From<LogProb> for Probability {
    fn from(log_prob: LogProb) -> Self {
        Self { prob: log_prob.prob(), log_prob: log_prob.ln() }
    }
}

/// Print a sequence's probability over all paths, and its natural logarithm
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli hmm score fixtures/two-arcs.toml a b
  tagger-cli hmm score fixtures/two-states.toml x _ y --missing _")]
pub(super) struct Score {
    /// A model file of any form
    model: PathBuf,
    #[command(flatten)]
    sequences: Sequences,
}

impl Score {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        with_model!(&self.model, context, model => self.score(&model, context))
    }

    fn score<M: Notation>(&self, model: &M, context: &Context) -> Result<()> {
        let (mut out, mut reader) = (Output::standard(), self.sequences.reader(model));
        let separator = reader.separator;
        let cut = move |text: &str, searched| {
            let piece = || (text.len() > LONG_LINE_BYTES).then(|| separator.last_break(text))?;
            after_last_newline(text, searched).or_else(piece)
        };
        let new_worker = || {
            let (mut worker, mut reader) = (model.worker(), self.sequences.reader(model));
            let (mut batch, mut scores) = (Batch::new(), Vec::new());
            move |block: &Block, out: &mut Vec<u8>| {
                let read = batch.read(&mut reader, block.lines());
                worker.score_each(batch.sequences(), |score| scores.push(score));
                scores.drain(..).try_for_each(|score| write_score(score?, context, out)).and(read)
            }
        };
        for input in self.sequences.inputs(context) {
            let mut input = input?;
            // All threads score whole lines until one turns out to be long.
            loop {
                let mut long = None;
                let read = |block: &mut Block| {
                    let more = input.next_block(block, cut)?;
                    if more && block.text.len() > LONG_LINE_BYTES / 2 && !block.text.ends_with('\n')
                    {
                        long = Some(std::mem::take(block));
                    }
                    Ok(more && long.is_none())
                };
                map_in_order(context.threads(), read, new_worker, |bytes| out.drain(bytes))?;
                let Some(start) = long else { break };
                write_score(
                    score_in_pieces(model, &mut reader, start, &mut input)?,
                    context,
                    &mut out,
                )?;
                out.flush()?;
            }
        }
        out.finish()
    }
}

/// Scores the line that starts with `piece` as the rest of it arrives, in constant memory.
fn score_in_pieces<M: Notation>(
    model: &M,
    reader: &mut Reader<M>,
    mut piece: Block,
    input: &mut Input,
) -> Result<LogProb> {
    let (mut filter, separator) = (Some(model.filter()), reader.separator);
    let cut =
        |text: &str, _| text.find('\n').map(|at| at + 1).or_else(|| separator.last_break(text));
    loop {
        reader.read(&piece.text).map_err(|error| piece.error_at(0, error))?;
        // What the reader lets through can fail only by being impossible.
        filter.take_if(|filter| push(model, filter, reader.sequence()).is_err());
        if piece.text.ends_with('\n') || !input.next_block(&mut piece, cut)? {
            return Ok(filter.map_or(LogProb::IMPOSSIBLE, |filter| filter.log_prob()));
        }
    }
}

fn write_score(log_prob: LogProb, context: &Context, out: &mut impl Write) -> Result<()> {
    if context.json {
        output::write_json(out, &Probability::from(log_prob))?;
    } else {
        writeln!(out, "{}\t{}", output::probability(log_prob), output::number(log_prob.ln()))?;
    }
    Ok(())
}

/// Print P(X) for a path X and, given symbols O, P(O given X) and P(O, X)
#[derive(clap::Args)]
#[command(after_help = "Example:
  tagger-cli hmm path fixtures/flies.toml NN IN DT NN --symbols \"Flies like a flower\"")]
pub(super) struct Path {
    /// A model file of any form
    model: PathBuf,
    /// The path; where arcs or transitions emit, it has one more state than there are symbols
    #[arg(value_name = "STATE", required = true)]
    states: Vec<String>,
    /// What the path emits, as one argument
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    symbols: Option<String>,
}

impl Path {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let answers = with_model!(&self.model, context, model => self.probabilities(&model)?);
        let (mut out, answers) = (Output::standard(), answers.into_iter());
        if context.json {
            let keyed =
                ["path", "emission", "joint"].into_iter().zip(answers.map(Probability::from));
            output::write_json(&mut out, &keyed.collect::<std::collections::BTreeMap<_, _>>())?;
        } else {
            let labels = ["P(X)", "P(O given X)", "P(O, X)"].map(String::from).into_iter();
            let rows =
                labels.zip(answers).map(|(label, answer)| [label, output::probability(answer)]);
            out.write_all(output::table(rows).as_bytes())?;
        }
        out.finish()
    }

    fn probabilities(&self, model: &impl Notation) -> Result<Vec<LogProb>> {
        let state = |name: &String| {
            model
                .states()
                .id(&composed(name))
                .with_context(|| format!("the model has no state {name:?}"))
        };
        let path = self.states.iter().map(state).collect::<Result<Vec<_>>>()?;
        let mut answers = vec![model.path_prob(&path)?];
        if let Some(symbols) = &self.symbols {
            let mut reader = Reader::new(model, false, None);
            reader.read(symbols)?;
            anyhow::ensure!(reader.pins.is_empty(), "the path gives the states; pin none");
            let symbols = &reader.observations;
            answers
                .extend([model.emission_prob(symbols, &path)?, model.joint_prob(symbols, &path)?]);
        }
        Ok(answers)
    }
}
