//! `hmm decode`: the likeliest paths.

use std::path::PathBuf;

use anyhow::Result;
use markov_core::LogProb;
use markov_core::hmm::{BestPath, HmmError, MAX_RANKED, RankedPath};
use serde::Serialize;

use super::model::with_model;
use super::notation::Notation;
use super::score::{Probability, push_pair};
use super::sequences::{Batch, Replies, Sequences, impossible};
use crate::context::Context;
use crate::output;

/// Print the likeliest paths, each with its probability and its share of all paths
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli hmm decode fixtures/flies.toml Flies like a flower --nbest 2
  tagger-cli hmm decode fixtures/two-states.toml x/A y")]
pub(super) struct Args {
    /// A model file of any form
    model: PathBuf,
    #[command(flatten)]
    sequences: Sequences,
    /// Print up to K paths for each sequence
    #[arg(long, value_name = "K", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_RANKED as i64))]
    nbest: u32,
}

#[derive(Serialize)]
struct Paths<'a> {
    paths: Vec<Path<'a>>,
}

#[derive(Serialize)]
struct Path<'a> {
    states: Vec<&'a str>,
    #[serde(flatten)]
    probability: Probability,
    posterior: f64,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        with_model!(&self.model, context, model => self.decode(&model, context))
    }

    fn decode<M: Notation>(&self, model: &M, context: &Context) -> Result<()> {
        let names: &Vec<_> =
            &model.states().names().map(|name| output::printable(name) + " ").collect();
        let in_paragraphs = self.nbest > 1 && !self.sequences.is_single() && !context.json;
        let named = |path: RankedPath| Path {
            states: path.states.iter().map(|&state| model.states().name(state)).collect(),
            probability: path.log_prob.into(),
            posterior: path.posterior,
        };
        let write = &|paths: Result<&mut dyn Iterator<Item = RankedPath>, _>, out: &mut Vec<u8>| {
            match paths {
                Err(error) => impossible(error, "paths", context, out)?,
                Ok(paths) if context.json => {
                    output::write_json(out, &Paths { paths: paths.map(named).collect() })?;
                }
                Ok(paths) => {
                    for path in paths {
                        write_path(&path, names, out);
                    }
                }
            }
            out.extend(in_paragraphs.then_some(b'\n'));
            Ok(())
        };
        self.sequences.answer(model, context, || {
            let (mut worker, mut totals) = (model.worker(), Vec::new());
            move |batch: &Batch<M>, replies: &mut Replies| {
                if self.nbest > 1 {
                    return batch.sequences().for_each(|sequence| {
                        replies.add(|_, out| match worker.k_best(sequence, self.nbest as usize) {
                            Ok(mut paths) => write(Ok(&mut paths), out),
                            Err(error) => write(Err(error), out),
                        });
                    });
                }
                worker.score_each(batch.sequences(), |total| totals.push(total));
                let mut totals = totals.drain(..);
                worker.viterbi_each(batch.sequences(), |best| {
                    let Some(total) = totals.next() else { return };
                    replies.add(|_, out| match ranked(best, total) {
                        Ok(path) => write(Ok(&mut std::iter::once(path)), out),
                        Err(error) => write(Err(error), out),
                    });
                });
            }
        })
    }
}

fn ranked(
    best: Result<BestPath<'_>, HmmError>,
    total: Result<LogProb, HmmError>,
) -> Result<RankedPath<'_>, HmmError> {
    let BestPath { states, log_prob } = best?;
    Ok(RankedPath { states, log_prob, posterior: (log_prob / total?).prob().min(1.0) })
}

/// `names` each end in a space.
fn write_path(path: &RankedPath, names: &[String], out: &mut Vec<u8>) {
    path.states.iter().for_each(|state| out.extend(names[state.index()].as_bytes()));
    out.pop_if(|_| !path.states.is_empty());
    out.push(b'\t');
    push_pair(out, path.log_prob, path.posterior);
}
