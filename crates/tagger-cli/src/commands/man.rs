use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use crate::Cli;
use crate::output::Output;

/// Write the manual page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli man | man -l -
  tagger-cli man --dir ~/.local/share/man/man1")]
pub(crate) struct Args {
    /// Write a page for every command into this folder
    #[arg(long)]
    dir: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(dir) = self.dir {
            return std::fs::create_dir_all(&dir)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &dir))
                .with_context(|| dir.display().to_string());
        }
        let mut out = Output::standard();
        clap_mangen::Man::new(Cli::command()).render(&mut out)?;
        out.finish()
    }
}
