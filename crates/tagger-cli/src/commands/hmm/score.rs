//! `hmm score` and `hmm path`: the probabilities of a sequence and of a path.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use markov_core::LogProb;
use markov_core::io::composed;
use serde::Serialize;

use super::model::with_model;
use super::notation::{Notation, Reader};
use super::sequences::Sequences;
use crate::context::Context;
use crate::output::{self, Output};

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
        self.sequences.answer(model, context, || {
            let mut worker = model.worker();
            move |reader: &Reader<M>, _: &str, out: &mut Vec<u8>| {
                write_score(worker.score(reader.sequence())?, context, out)
            }
        })
    }
}

fn write_score(log_prob: LogProb, context: &Context, out: &mut Vec<u8>) -> Result<()> {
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
            let symbols = reader.unpinned()?;
            answers
                .extend([model.emission_prob(symbols, &path)?, model.joint_prob(symbols, &path)?]);
        }
        Ok(answers)
    }
}
