//! Our answers against other people's, on the same inputs.

mod chains;
mod hmmlearn;
mod ngrams;
mod openfst;

use std::path::PathBuf;

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Check {
    Hmmlearn,
    Openfst,
    Ngrams,
    Chains,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The checks to run [default: all]
    checks: Vec<Check>,
    /// The folder of corpora
    #[arg(long)]
    data: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let all = <Check as clap::ValueEnum>::value_variants();
        for check in if self.checks.is_empty() { all } else { &self.checks } {
            let (data, scratch) = (std::path::absolute(&self.data)?, tempfile::tempdir()?);
            match check {
                Check::Hmmlearn => hmmlearn::run(scratch.path()),
                Check::Openfst => openfst::run(scratch.path()),
                Check::Ngrams => ngrams::run(&data, scratch.path()),
                Check::Chains => chains::run(&data, scratch.path()),
            }
            .with_context(|| format!("the {check:?} check failed"))?;
        }
        Ok(())
    }
}
