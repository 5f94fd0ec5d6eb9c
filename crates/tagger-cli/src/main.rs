//! The `tagger-cli` binary: arguments, files, threads, progress and rendering. The algorithms
//! are in the library crates.

mod commands;
mod context;
mod draw;
mod output;
mod progress;
mod standard;
mod targets;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use markov_core::io::FileError;

use crate::commands::Command;
use crate::context::Context;

/// Tag parts of speech, and work with hidden Markov models, n-grams and Markov chains
#[derive(Parser)]
#[command(name = "tagger-cli", version, max_term_width = 100)]
#[command(after_help = "Example:\n  echo \"Time flies like an arrow.\" | tagger-cli tag")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // With standard error gone too, the exit status is all that is left.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> anyhow::Result<()> {
    let matches = Cli::command().get_matches();
    let Cli { command, context } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    context.start()?;
    targets::check(&matches, |input| command.keeps_all(input, &context))?;
    command.run(&context).inspect(|()| tracing::debug!("done"))
}

/// A reader such as `head` has all that it wants, which is no fault.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let in_file = cause.downcast_ref().and_then(FileError::io_error);
        in_file.or(cause.downcast_ref()).is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
    })
}
