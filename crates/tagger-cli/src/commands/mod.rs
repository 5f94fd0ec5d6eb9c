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
