//! `hmm`: hidden Markov models of every form.

mod convert;
mod decimals;
mod decode;
mod draw;
mod exact_shares;
mod fit;
mod generate;
mod model;
mod new_model;
mod notation;
mod openfst;
mod path;
mod reader;
mod score;
mod sequences;
mod shares;

use std::path::Path;

use anyhow::Result;

pub(super) use self::model::describe;
use crate::context::Context;

/// Score, decode, fit, convert and draw hidden Markov models
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli hmm decode fixtures/two-arcs.toml a b --nbest 2")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Score(score::Score),
    Path(path::Args),
    Decode(decode::Args),
    Posterior(shares::Posterior),
    Filter(shares::Filter),
    Predict(generate::Predict),
    Enumerate(generate::Enumerate),
    Sample(generate::Sample),
    Fit(fit::Args),
    Convert(convert::Convert),
    Equiv(convert::Equiv),
    Draw(draw::Args),
    Export(openfst::Export),
    Import(openfst::Import),
}

impl Args {
    /// Whether the output is a new version of the model in `input`, and so may take its place.
    pub(crate) fn updates(&self, input: &Path) -> bool {
        match &self.command {
            Command::Convert(args) => args.model == input,
            Command::Fit(args) => args.model.as_deref() == Some(input),
            _ => false,
        }
    }

    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self.command {
            Command::Score(args) => args.run(context),
            Command::Path(args) => args.run(context),
            Command::Decode(args) => args.run(context),
            Command::Posterior(args) => args.run(context),
            Command::Filter(args) => args.run(context),
            Command::Predict(args) => args.run(context),
            Command::Enumerate(args) => args.run(context),
            Command::Sample(args) => args.run(context),
            Command::Fit(args) => args.run(context),
            Command::Convert(args) => args.run(context),
            Command::Equiv(args) => args.run(context),
            Command::Draw(args) => args.run(context),
            Command::Export(args) => args.run(context),
            Command::Import(args) => args.run(context),
        }
    }
}
