//! `hmm decode`: the likeliest paths.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use markov_core::hmm::{MAX_RANKED, RankedPath};
use serde::Serialize;

use super::model::with_model;
use super::notation::{Notation, Reader};
use super::score::Probability;
use super::sequences::{Sequences, impossible};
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
        self.sequences.answer(model, context, || {
            let mut worker = model.worker();
            move |reader: &Reader<M>, _: &str, out: &mut Vec<u8>| {
                match worker.k_best(reader.sequence(), self.nbest as usize) {
                    Err(error) => impossible(error, "paths", context, out)?,
                    Ok(paths) if context.json => {
                        output::write_json(out, &Paths { paths: paths.map(named).collect() })?;
                    }
                    Ok(mut paths) => paths.try_for_each(|path| write_path(&path, names, out))?,
                }
                out.extend(in_paragraphs.then_some(b'\n'));
                Ok(())
            }
        })
    }
}

/// `names` each end in a space.
fn write_path(path: &RankedPath, names: &[String], out: &mut Vec<u8>) -> std::io::Result<()> {
    path.states.iter().for_each(|state| out.extend(names[state.index()].as_bytes()));
    out.pop_if(|_| !path.states.is_empty());
    writeln!(out, "\t{}\t{}", output::probability(path.log_prob), output::number(path.posterior))
}
