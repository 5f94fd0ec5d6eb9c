//! `ngram expand`.

use std::path::PathBuf;

use anyhow::Result;
use markov_core::io::FileError;
use ngram_hmm::{Error, Histories};

use super::ModelArg;
use crate::context::Context;
use crate::output::write_model;

/// Write the first-order HMM whose states are the model's histories
#[derive(clap::Args)]
#[command(after_help = "Example:
  tagger-cli ngram expand fixtures/tiny.arpa -o tiny.toml && tagger-cli hmm draw tiny.toml")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArg,
    /// Where to write: text for .toml, .json and - (standard output), and otherwise binary
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Merge the histories that the model cannot tell apart, even where all would fit
    #[arg(long)]
    merge: bool,
    /// Refuse to write more arcs than this
    #[arg(long, value_name = "N", default_value_t = 5_000_000)]
    max_arcs: usize,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let model = self.model.verified(context)?;
        let merged = || model.to_hmm(Histories::Known, self.max_arcs);
        let all = (!self.merge).then(|| model.to_hmm(Histories::All, self.max_arcs));
        let hmm = match all {
            None => merged(),
            Some(Err(Error::Limit { .. })) => merged().inspect(|_| {
                tracing::warn!(
                    "a state for every history would pass --max-arcs; merged the unseen ones"
                );
            }),
            Some(hmm) => hmm,
        };
        let hmm = hmm.map_err(|error| {
            let hint = if matches!(error, Error::Limit { .. }) { "; raise --max-arcs" } else { "" };
            FileError::new(self.model.model.display(), format!("{error}{hint}"))
        })?;
        tracing::debug!(states = hmm.states().len(), arcs = hmm.arcs().len(), "expanded");
        write_model(&hmm, &self.output, context)
    }
}
