use anyhow::Result;
use clap::CommandFactory;

use crate::Cli;
use crate::output::Output;

/// Write a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(tagger-cli completions bash)")]
pub(crate) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        // The generator panics on a write error, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tagger-cli", &mut script);
        Output::standard().drain(&mut script)
    }
}
