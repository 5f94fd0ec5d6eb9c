//! `hmm score`: the probability of a sequence.

use std::path::PathBuf;

use anyhow::Result;
use markov_core::LogProb;
use markov_core::io::{Block, Input, after_last_newline, map_in_order};
use serde::Serialize;

use super::model::with_model;
use super::notation::Notation;
use super::reader::Reader;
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
                let mut text = Vec::new();
                write_score(
                    score_in_pieces(model, &mut reader, start, &mut input)?,
                    context,
                    &mut text,
                )?;
                out.drain(&mut text)?;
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

fn write_score(log_prob: LogProb, context: &Context, out: &mut Vec<u8>) -> Result<()> {
    if context.json {
        output::write_json(out, &Probability::from(log_prob))?;
    } else {
        push_pair(out, log_prob, log_prob.ln());
    }
    Ok(())
}

/// Ends a line with a probability and a number.
pub(super) fn push_pair(out: &mut Vec<u8>, log_prob: LogProb, number: f64) {
    output::push_probability(out, log_prob);
    out.push(b'\t');
    output::push_number(out, number);
    out.push(b'\n');
}
