//! One module for each command.

mod chain;
mod classify;
mod completions;
mod eval;
mod explain;
mod format_args;
mod hmm;
mod info;
mod man;
mod model_args;
mod ngram;
mod tag;
mod train;

use std::path::Path;

use anyhow::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Tag(tag::Args),
    Train(train::Args),
    Eval(eval::Args),
    Explain(explain::Args),
    Info(info::Args),
    Chain(chain::Args),
    Hmm(hmm::Args),
    Ngram(ngram::Args),
    Classify(classify::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    /// Whether the output holds all that `input` did, or is its new version, and so may replace it.
    pub(crate) fn keeps_all(&self, input: &Path, context: &Context) -> bool {
        match self {
            Self::Tag(args) => args.keeps_all(input, context),
            Self::Ngram(args) => args.is_merge() && !context.json,
            Self::Hmm(args) => args.updates(input),
            _ => false,
        }
    }

    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Tag(args) => args.run(context),
            Self::Train(args) => args.run(context),
            Self::Eval(args) => args.run(context),
            Self::Explain(args) => args.run(context),
            Self::Info(args) => args.run(context),
            Self::Chain(args) => args.run(context),
            Self::Hmm(args) => args.run(context),
            Self::Ngram(args) => args.run(context),
            Self::Classify(args) => args.run(context),
            Self::Completions(args) => args.run(),
            Self::Man(args) => args.run(),
        }
    }
}

/// Ends the run as bad usage, for options that clash in a way that clap cannot see.
fn conflict(message: impl std::fmt::Display) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
