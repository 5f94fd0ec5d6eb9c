//! The arguments that name a chain, and the ways to show numbers by state.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use markov_core::chain::{Chain, ChainError, Layout, ReadOptions};
use markov_core::handwritten::Stored;
use markov_core::io::FileError;
use markov_core::model_file::ModelReader;
use markov_core::{Normalization, StateId};
use serde::{Serialize, Serializer};

use crate::context::Context;
use crate::output;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Table {
    Matrix,
    Edges,
}

#[derive(clap::Args)]
pub(super) struct ModelArgs {
    /// A chain: hand-written, binary, a matrix (CSV, TSV) or an edge list; - for standard input
    model: PathBuf,
    /// Start in this state [default: as the model says, else in any state alike]
    #[arg(long, value_name = "STATE")]
    start: Option<String>,
    /// Take a matrix's rows as counts or weights
    #[arg(long)]
    normalize: bool,
    #[command(flatten)]
    reading: TableArgs,
}

#[derive(clap::Args)]
pub(super) struct TableArgs {
    /// What the lines of a delimited file are [default: told from the first lines]
    #[arg(long, value_name = "LAYOUT", ignore_case = true)]
    from: Option<Table>,
    /// Let each link of an edge list run both ways
    #[arg(long)]
    undirected: bool,
    /// An edge list's first row is a header [default: told from the first lines]
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// An edge list's first row is a link
    #[arg(long)]
    no_header: bool,
}

impl TableArgs {
    pub(super) fn options(&self) -> ReadOptions {
        let header = (self.header || self.no_header).then_some(self.header);
        let layout = self.from.map(|table| match table {
            Table::Matrix => Layout::Matrix,
            Table::Edges => Layout::Edges,
        });
        ReadOptions { layout, header, undirected: self.undirected, ..ReadOptions::default() }
    }
}

impl ModelArgs {
    pub(super) fn load(&self, context: &Context) -> Result<Chain> {
        let mut options = self.reading.options();
        if self.normalize {
            options.normalization = Normalization::Weights;
        }
        let chain = if ModelReader::recognizes(&self.model) {
            Chain::load(&self.model)?
        } else {
            Chain::read(&mut context.open(&self.model)?, &options)?
        };
        let Some(start) = &self.start else { return Ok(chain) };
        Ok(chain.starting_in(start).map_err(self.blame())?)
    }

    /// Puts the model's name before an error.
    pub(super) fn blame(&self) -> impl Fn(ChainError) -> FileError {
        |cause| FileError::new(self.model.display(), cause)
    }
}

/// A number for each of some states, which is a JSON object keyed by their names.
pub(super) struct ByState<'a, I>(pub(super) &'a Chain, pub(super) I);

/// Pairs each state with its entry of `values`.
pub(super) fn numbered(values: &[f64]) -> impl Iterator<Item = (StateId, f64)> + Clone {
    (0..).map(StateId).zip(values.iter().copied())
}

impl<I: Iterator<Item = (StateId, f64)> + Clone> Serialize for ByState<'_, I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.1.clone().map(|(at, x)| (self.0.states().name(at), x)))
    }
}

impl<I: Iterator<Item = (StateId, f64)>> ByState<'_, I> {
    /// Writes `state TAB number` lines.
    pub(super) fn write_lines(self, out: &mut impl Write) -> Result<()> {
        for (state, value) in self.1 {
            let name = output::printable(self.0.states().name(state));
            writeln!(out, "{name}\t{}", output::number(value))?;
        }
        Ok(())
    }
}
