//! `chain rank`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use markov_core::Distribution;
use markov_core::chain::{Graph, Links, RankOptions};
use markov_core::io::FileError;
use prefetch_index::prefetch_index;
use serde::Serialize;

use super::model::TableArgs;
use crate::context::Context;
use crate::output::{self, Output};

/// Rank a graph's nodes by PageRank, as `node TAB rank` lines, highest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagger-cli chain rank fixtures/links.tsv\n  \
                        tagger-cli chain rank fixtures/links.tsv --teleport-to home --top 3")]
pub(super) struct Args {
    /// An edge list: on each line a source, a target and perhaps a weight; or a matrix
    #[arg(default_value = "-")]
    edges: PathBuf,
    /// The probability of following a link rather than teleporting
    #[arg(long, value_name = "P", default_value_t = RankOptions::default().damping)]
    #[arg(value_parser = parse_damping)]
    damping: f64,
    /// Teleport by the weights in this file of `node weight` lines [default: anywhere alike]
    #[arg(long, value_name = "FILE", conflicts_with = "teleport_to")]
    teleport: Option<PathBuf>,
    /// Teleport only to this node; may be repeated
    #[arg(long, value_name = "NODE")]
    teleport_to: Vec<String>,
    /// The most that the errors of all the ranks may add up to [default: 1e-12 / (1 - damping)]
    #[arg(long, value_name = "L1")]
    tolerance: Option<f64>,
    /// Fail if the tolerance is not met after this many sweeps
    #[arg(long, value_name = "N", default_value_t = RankOptions::default().max_iterations)]
    max_iterations: usize,
    /// List only this many nodes [default: all]
    #[arg(short = 'k', long, value_name = "K")]
    top: Option<usize>,
    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Serialize)]
struct Answer<'a> {
    ranks: Vec<Ranked<'a>>,
    error_bound: f64,
    iterations: usize,
}

#[derive(Serialize)]
struct Ranked<'a> {
    node: &'a str,
    rank: f64,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut input = context.open(&self.edges)?;
        let links = Links::read(&mut input, &self.reading.options())?;
        let blame = |cause| -> FileError { input.error(cause) };
        let graph = Graph::new(links).map_err(blame)?;
        let teleport = match &self.teleport {
            Some(path) => Some(graph.read_teleport(&mut context.open(path)?)?),
            None if self.teleport_to.is_empty() => None,
            None => {
                let mut weights = vec![0.0; graph.nodes().len()];
                for name in &self.teleport_to {
                    weights[graph.node(name).map_err(blame)?.index()] = 1.0;
                }
                Some(Distribution::from_weights(weights)?)
            }
        };
        let Self { damping, tolerance, max_iterations, .. } = self;
        let options = RankOptions { damping, teleport, tolerance, max_iterations };
        let ranking = graph.pagerank(&options).map_err(blame)?;
        let sorted = ranking.sorted().into_iter().take(self.top.unwrap_or(usize::MAX));
        let ranks = sorted.map(|(node, rank)| Ranked { node: graph.nodes().name(node), rank });
        let (ranks, mut out): (Vec<_>, _) = (ranks.collect(), Output::standard());
        if context.json {
            let (error_bound, iterations) = (ranking.error_bound, ranking.iterations);
            output::write_json(&mut out, &Answer { ranks, error_bound, iterations })?;
        } else {
            let mut digits = zmij::Buffer::new();
            for (at, &Ranked { node, rank }) in ranks.iter().enumerate() {
                // In this order, the names lie all over memory.
                if let Some(later) = ranks.get(at + 16) {
                    prefetch_index(later.node.as_bytes(), 0);
                }
                writeln!(out, "{}\t{}", output::printable(node), digits.format(rank))?;
            }
        }
        out.finish()
    }
}

fn parse_damping(text: &str) -> Result<f64, &'static str> {
    let damping = text.parse().ok().filter(|damping| (0.0..1.0).contains(damping));
    damping.ok_or("must be from 0 to below 1; for no teleporting at all, use `chain stationary`")
}
