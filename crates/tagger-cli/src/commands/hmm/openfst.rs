//! `hmm export` and `hmm import`: OpenFst's text format.

use std::path::{PathBuf, absolute};

use anyhow::Result;
use hmm_convert::Model;
use hmm_nd::Nondeterministic;
use markov_core::Normalization;

use super::convert::Budget;
use super::model::{Destination, load};
use crate::commands::conflict;
use crate::context::Context;
use crate::output::Output;
use crate::standard::STANDARD;

/// Write a model as OpenFst text
#[derive(clap::Args)]
#[command(after_help = "Example:
  tagger-cli hmm export fixtures/two-arcs.toml -o arcs.txt --symbols arcs.syms
  fstcompile --arc_type=log64 --isymbols=arcs.syms --osymbols=arcs.syms arcs.txt arcs.fst")]
pub(super) struct Export {
    /// A model file of any discrete form
    model: PathBuf,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the symbol table that fstcompile needs
    #[arg(id = "output_symbols", long = "symbols", value_name = "FILE")]
    symbols: Option<PathBuf>,
    #[command(flatten)]
    budget: Budget,
}

impl Export {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let output = self.output.unwrap_or(STANDARD.into());
        if self.symbols.as_ref().map(absolute).transpose()? == Some(absolute(&output)?) {
            conflict("the arcs and their symbols cannot both go to one place");
        }
        let model = load(&self.model, context)?;
        let arcs = self.budget.spend(|budget| model.to_arcs(budget))?;
        let mut out = Output::new(Some(&output))?;
        arcs.write_openfst(&mut out)?;
        if let Some(path) = &self.symbols {
            let mut table = Output::new(Some(path))?;
            arcs.write_openfst_symbols(&mut table)?;
            table.finish()?;
        }
        out.finish()
    }
}

/// Read OpenFst text as a nondeterministic model
#[derive(clap::Args)]
#[command(after_help = "Example:
  fstprint arcs.fst | tagger-cli hmm import --symbols arcs.syms -o arcs.toml")]
pub(super) struct Import {
    /// What fstprint wrote
    #[arg(default_value = "-", value_name = "FILE")]
    text: PathBuf,
    /// The symbol table that names the labels
    #[arg(long, value_name = "FILE")]
    symbols: Option<PathBuf>,
    /// Scale each state's arcs to sum to 1
    #[arg(long)]
    normalize: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Import {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut table = self.symbols.as_ref().map(|path| context.open(path)).transpose()?;
        let rows =
            if self.normalize { Normalization::Weights } else { Normalization::Probabilities };
        let model =
            Nondeterministic::read_openfst(&mut context.open(&self.text)?, table.as_mut(), rows)?;
        self.destination.write_discrete(&Model::from(model), context)
    }
}
