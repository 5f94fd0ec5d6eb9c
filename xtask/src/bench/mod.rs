//! Benchmarks: each feature through the library and the binary, at three sizes, beside its peers.

mod case;
mod chains;
mod forms;
mod hmms;
mod ngrams;
mod report;
mod tagging;

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use self::case::{Case, Record, Size};
use crate::workspace;

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    Tagging,
    Hmms,
    Forms,
    Ngrams,
    Chains,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// The folder of corpora
    #[arg(long)]
    data: PathBuf,
    /// Run only the features whose name holds this text
    #[arg(long, default_value = "")]
    only: String,
    /// Leave out the peers, which take most of the time
    #[arg(long)]
    no_peers: bool,
    /// Run each suite this often, and keep the best times in its tables of peers and interfaces
    #[arg(long, default_value = "1")]
    rounds: NonZeroUsize,
    /// Rewrite each suite's tables in docs/benchmarks/
    #[arg(long, conflicts_with_all = ["only", "no_peers"])]
    write: bool,
}

/// What a suite works with.
struct Bench<'a> {
    args: &'a Args,
    binary: PathBuf,
    scratch: tempfile::TempDir,
    records: RefCell<Vec<Record>>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let binary = workspace::build_cli()?;
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
        for suite in if self.suites.is_empty() { Suite::value_variants() } else { &self.suites } {
            let (binary, scratch) = (binary.clone(), tempfile::tempdir()?);
            let bench = Bench { args: &self, binary, scratch, records: RefCell::default() };
            let (name, run): (_, fn(&Bench) -> Result<()>) = match suite {
                Suite::Tagging => ("tagging", tagging::run),
                Suite::Hmms => ("hmms", hmms::run),
                Suite::Forms => ("forms", forms::run),
                Suite::Ngrams => ("ngrams", ngrams::run),
                Suite::Chains => ("chains", chains::run),
            };
            run(&bench)?;
            let mut records = bench.records.take();
            for _ in 1..self.rounds.get() {
                eprintln!("so far, {}", report::gaps(&records));
                run(&bench)?;
                records
                    .iter_mut()
                    .zip(bench.records.take())
                    .for_each(|(old, new)| old.improve(new));
            }
            bench.publish(name, "peers", &report::peers(&records))?;
            bench.publish(name, "interfaces", &report::interfaces(&records))?;
            println!("{}", report::gaps(&records));
        }
        Ok(())
    }
}

impl Bench<'_> {
    /// Whether `--only` lets this feature through; ask before costly preparation.
    fn wants(&self, feature: &str) -> bool {
        feature.contains(&self.args.only)
    }

    /// Starts a row of results, unless `--only` leaves it out. Rows with the same `feature` and
    /// different sizes give its growth, for which `Large` must be ten times `Usual`.
    fn case(&self, feature: &str, size: Size, input: impl ToString) -> Option<Case<'_>> {
        self.wants(feature).then(|| Case::new(self, feature, size, input.to_string()))
    }

    /// A file in the folder of corpora.
    fn data(&self, name: &str) -> PathBuf {
        std::path::absolute(self.args.data.join(name)).unwrap_or_default()
    }

    /// A file in the folder where the binary runs, which is deleted after the suite.
    fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The binary, with arguments split as a shell would, on one thread unless they say otherwise.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(self.scratch.path()).args(shlex::split(arguments).unwrap_or_default());
        if !arguments.contains("--threads") {
            command.args(["--threads", "1"]);
        }
        command
    }

    /// A peer's program, if peers are wanted and it is on the `PATH`.
    fn peer_program(&self, name: &str) -> Option<Command> {
        let found = which::which(name).ok().filter(|_| !self.args.no_peers)?;
        let mut command = workspace::on_one_core(found);
        command.current_dir(self.scratch.path());
        Some(command)
    }

    /// A peer's driver in `xtask/peers`, if peers are wanted and Python has its packages.
    fn peer_script(&self, name: &str, packages: &[&str]) -> Option<Command> {
        let runs = !self.args.no_peers && workspace::python_has(packages);
        if !runs && !self.args.no_peers {
            eprintln!("skipping {name}, which needs `pip install {}`", packages.join(" "));
        }
        runs.then(|| workspace::peer_script(name))
    }

    /// Prints a table, and under `--write` puts it in that section of the suite's page.
    fn publish(&self, suite: &str, section: &str, table: &str) -> Result<()> {
        println!("{table}");
        if self.args.write && !table.is_empty() {
            workspace::write_section(&format!("docs/benchmarks/{suite}.md"), section, table)?;
        }
        Ok(())
    }
}
