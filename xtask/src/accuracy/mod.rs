//! Accuracy on real corpora, held against recorded floors.

mod corpora;
mod methods;
mod quantization;
mod raw_text;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hmm_tagger::Method;

use crate::workspace;

const PAGE: &str = "docs/accuracy.md";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of corpora
    #[arg(long)]
    data: PathBuf,
    /// Measure on the dev files, on which settings are chosen; the floors do not apply
    #[arg(long, conflicts_with_all = ["write"])]
    dev: bool,
    /// Measure this method alone
    #[arg(long, value_name = "NAME", conflicts_with = "write")]
    method: Option<String>,
    /// Also put the tables into docs/accuracy.md
    #[arg(long)]
    write: bool,
}

/// A table of results for one section of the page.
struct Section {
    name: &'static str,
    /// The header, then the rows.
    rows: Vec<Vec<String>>,
}

/// What has been measured, and which figures are out of bounds.
#[derive(Default)]
struct Report {
    sections: Vec<Section>,
    failures: Vec<String>,
}

impl Report {
    /// Notes a percentage that must reach `floor`, and gives it as a cell.
    fn at_least(&mut self, what: &str, percent: f64, floor: f64) -> String {
        self.failures
            .extend((percent < floor).then(|| format!("{what} is {percent:.3}, below {floor}")));
        format!("{percent:.2}")
    }

    /// Notes a percentage that must stay under `ceiling`, and gives it as a cell.
    fn under(&mut self, what: &str, percent: f64, ceiling: f64) -> String {
        self.failures.extend(
            (percent >= ceiling).then(|| format!("{what} is {percent:.3}, not under {ceiling}")),
        );
        format!("{percent:.2}")
    }

    fn section(&mut self, name: &'static str, rows: Vec<Vec<String>>) {
        println!("{name}\n\n{}", workspace::markdown_table(&rows));
        self.sections.push(Section { name, rows });
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let is_wanted =
            |method: &Method| self.method.as_ref().is_none_or(|name| name == method.name());
        let methods: Vec<_> = Method::ALL.into_iter().filter(is_wanted).collect();
        ensure!(!methods.is_empty(), "there is no such method");
        let (part, mut report) = (if self.dev { "dev" } else { "test" }, Report::default());
        methods::compare(&self.data, part, &methods, &mut report)?;
        if self.method.is_none() {
            methods::bundled(&self.data, part, &mut report)?;
            raw_text::measure(&self.data, part, &mut report)?;
            quantization::measure(&self.data, part, &mut report)?;
            methods::from_lexicon(&self.data, part, &mut report)?;
        }
        for Section { name, rows } in report.sections.iter().filter(|_| self.write) {
            workspace::write_section(PAGE, name, &workspace::markdown_table(rows))?;
        }
        ensure!(self.dev || report.failures.is_empty(), "{}", report.failures.join("\n"));
        Ok(())
    }
}
