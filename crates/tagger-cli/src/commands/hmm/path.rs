//! `hmm path`: the probability of a given path, alone and with what it emits.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use markov_core::io::{Block, composed};
use markov_core::{Alphabet, LogProb, StateId};

use super::model::with_model;
use super::notation::Notation;
use super::reader::{Reader, Separator};
use super::score::Probability;
use super::sequences::at_line;
use crate::context::Context;
use crate::output::{self, Output};

/// Print P(X) for a path X and, given symbols O, P(O given X) and P(O, X)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli hmm path fixtures/flies.toml NN IN DT NN --symbols \"Flies like a flower\"
  echo DT NN VB | tagger-cli hmm path fixtures/flies.toml")]
pub(super) struct Args {
    /// A model file of any form
    model: PathBuf,
    /// The path; where arcs or transitions emit, it has one more state than there are symbols
    /// [default: read a path a line]
    #[arg(value_name = "STATE")]
    states: Vec<String>,
    /// Read the paths from this file [default: standard input]
    #[arg(short, long, value_name = "FILE", conflicts_with = "states")]
    input: Vec<PathBuf>,
    /// What each path emits, as one argument
    #[arg(long, value_name = "SYMBOLS", allow_hyphen_values = true)]
    symbols: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        with_model!(&self.model, context, model => self.print(&model, context))
    }

    fn print<M: Notation>(&self, model: &M, context: &Context) -> Result<()> {
        let mut reader = Reader::new(model, false, None);
        reader.read(self.symbols.as_deref().unwrap_or_default())?;
        ensure!(reader.pins.is_empty(), "the path gives the states; pin none");
        let symbols = self.symbols.is_some().then_some(&reader.observations);
        let new_answer = || {
            let mut worker = model.worker();
            move |path: &[StateId], out: &mut Vec<u8>| {
                let alone = worker.path_prob(path)?;
                let Some(symbols) = symbols else { return write(&[alone], context, out) };
                let joint = worker.joint_prob(symbols, path)?;
                write(&[alone, joint / alone, joint], context, out)
            }
        };
        let (mut out, states) = (Output::standard(), model.states());
        if !self.states.is_empty() {
            let path = self.states.iter().map(|name| state(states, &composed(name)));
            let mut text = Vec::new();
            new_answer()(&path.collect::<Result<Vec<_>>>()?, &mut text)?;
            out.drain(&mut text)?;
            return out.finish();
        }
        let separator = Separator::between(states.names());
        let in_paragraphs = symbols.is_some() && !context.json;
        out.map_lines(context, context.inputs(&self.input), || {
            let (mut answer, mut path) = (new_answer(), Vec::new());
            move |block: &Block, out: &mut Vec<u8>| {
                block.lines().try_for_each(|line| {
                    path.clear();
                    let text = composed(line.text);
                    let read = separator
                        .try_words(&text, |name| state(states, name).map(|id| path.push(id)));
                    read.and_then(|()| answer(&path, out))
                        .map_err(|error| at_line(&line, error))?;
                    out.extend(in_paragraphs.then_some(b'\n'));
                    Ok(())
                })
            }
        })?;
        out.finish()
    }
}

#[inline]
fn state(states: &Alphabet<StateId>, name: &str) -> Result<StateId> {
    states.id(name).with_context(|| format!("the model has no state {name:?}"))
}

/// Prints P(X), and P(O given X) and P(O, X) if they are there.
fn write(answers: &[LogProb], context: &Context, out: &mut Vec<u8>) -> Result<()> {
    if context.json {
        let answers = answers.iter().copied().map(Probability::from);
        let keyed: BTreeMap<_, _> =
            ["path", "emission", "joint"].into_iter().zip(answers).collect();
        return Ok(output::write_json(out, &keyed)?);
    }
    let labels: &[_] = match answers {
        [_] => &["P(X)  "],
        _ => &["P(X)          ", "P(O given X)  ", "P(O, X)       "],
    };
    for (label, &answer) in labels.iter().zip(answers) {
        out.write_all(label.as_bytes())?;
        output::push_probability(out, answer);
        out.push(b'\n');
    }
    Ok(())
}
