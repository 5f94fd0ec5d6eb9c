//! `cargo xtask faults`: awkward files and failing systems, tried on the whole product.

mod damage;
mod drawings;
mod fuzz;
mod guard;
mod lab;
mod limits;
mod readers;
mod runs;
mod saving;
mod streams;
mod uses;

use std::time::Instant;

use anyhow::{Result, ensure};

use self::lab::Lab;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these groups
    #[arg(long, value_delimiter = ',', value_parser = GROUPS.map(|(name, _)| name))]
    only: Vec<String>,
    /// Give each parser this many mutated files
    #[arg(long, value_name = "N", default_value_t = 5000)]
    mutations: u64,
    /// Seed the mutations and the piped text
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Pipe this many megabytes of prose
    #[arg(long, value_name = "N", default_value_t = 2048)]
    megabytes: usize,
    /// Fill in the table of docs/faults.md
    #[arg(long, conflicts_with_all = ["only", "mutations", "seed", "megabytes"])]
    write: bool,
}

type Group = fn(&Lab, &Args) -> Result<Vec<Tally>>;

const GROUPS: [(&str, Group); 7] = [
    ("saving", saving::run),
    ("runs", runs::run),
    ("damage", damage::run),
    ("fuzz", fuzz::run),
    ("limits", limits::run),
    ("drawings", drawings::run),
    ("streams", streams::run),
];

/// How a trial ended.
enum Verdict {
    Answered,
    Refused,
    Failed(String),
}

/// The trials of one kind: a row of the table.
#[derive(Default)]
struct Tally {
    what: String,
    answered: u64,
    refused: u64,
    failures: Vec<String>,
}

impl Tally {
    fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), ..Self::default() }
    }

    fn add(&mut self, trial: &str, verdict: Verdict) {
        match verdict {
            Verdict::Answered => self.answered += 1,
            Verdict::Refused => self.refused += 1,
            Verdict::Failed(why) => self.failures.push(format!("{trial}: {why}")),
        }
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        const SHOWN: usize = 40;
        let header = ["group", "trial", "tried", "answered", "refused", "failed"];
        let (lab, mut rows, mut failed) = (Lab::new()?, vec![header.map(String::from).into()], 0);
        let is_chosen = |name| self.only.is_empty() || self.only.iter().any(|only| only == name);
        for (name, group) in GROUPS.into_iter().filter(|&(name, _)| is_chosen(name)) {
            let start = Instant::now();
            for Tally { what, answered, refused, failures } in group(&lab, &self)? {
                failures.iter().take(SHOWN).for_each(|failure| eprintln!("FAILED {failure}"));
                let failures = failures.len() as u64;
                let counts = [answered + refused + failures, answered, refused, failures];
                let counts = counts.map(|count| count.to_string());
                rows.push([format!("`{name}`"), what].into_iter().chain(counts).collect());
                failed += failures;
            }
            eprintln!("{name}: {:.0?}", start.elapsed());
        }
        let table = workspace::markdown_table(&rows);
        print!("{table}");
        if self.write {
            workspace::write_section("docs/faults.md", "trials", &table)?;
        }
        ensure!(
            failed == 0,
            "{failed} trials failed; their files are in {}",
            lab.path("").display()
        );
        Ok(())
    }
}
