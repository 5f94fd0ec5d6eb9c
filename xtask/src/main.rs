//! The workspace's chores: `cargo xtask --help` lists them.
#![expect(clippy::print_stdout, clippy::print_stderr, reason = "this program reports to people")]

mod accuracy;
mod agree;
mod bench;
mod faults;
mod fixtures;
mod gcide;
mod heap;
mod install;
mod layers;
mod model;
mod random_hmms;
mod spark;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check that each crate depends only on crates below it
    Layers,
    /// Regenerate fixtures/
    Fixtures {
        /// Change nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Retrain the bundled English model
    Model {
        /// The folder of corpora
        #[arg(long)]
        data: PathBuf,
    },
    /// Measure accuracy on real corpora, and fail below the recorded floors
    Accuracy(accuracy::Args),
    /// Check that answers equal those of hmmlearn, OpenFst, KenLM and igraph
    Agree(agree::Args),
    /// Try awkward files, damaged models, failing systems and input past the limits
    Faults(faults::Args),
    /// Check installation from git and from packages, and each library crate alone
    Install,
    /// Run the Spark job on a local cluster, and compare it with one process
    Spark,
    /// Time the library and the binary beside their peers
    Bench(bench::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Layers => layers::run(),
        Task::Fixtures { check } => fixtures::run(check),
        Task::Model { data } => model::run(&data),
        Task::Accuracy(args) => args.run(),
        Task::Agree(args) => args.run(),
        Task::Faults(args) => args.run(),
        Task::Install => install::run(),
        Task::Spark => spark::run(),
        Task::Bench(args) => args.run(),
    }
}
