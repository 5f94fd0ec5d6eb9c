//! `chain stationary`.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::model::{ByState, ModelArgs};
use crate::context::Context;
use crate::output::{self, Output};

/// Give the long-run share of each state, with a blank line between closed classes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli chain stationary fixtures/dna.csv")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Serialize)]
struct Answer<T> {
    distributions: Vec<T>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (self.model.load(context)?, Output::standard());
        let classes = chain.stationary().map_err(self.model.blame())?;
        let distributions =
            classes.iter().map(|class| ByState(&chain, class.probs.iter().copied()));
        if context.json {
            output::write_json(&mut out, &Answer { distributions: distributions.collect() })?;
        } else {
            for (number, distribution) in distributions.enumerate() {
                out.write_all(if number > 0 { b"\n" } else { b"" })?;
                distribution.write_lines(&mut out)?;
            }
        }
        out.finish()
    }
}
