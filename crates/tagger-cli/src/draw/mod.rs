//! Pictures of models and trellises.

pub(crate) mod canvas;
mod diagram;
pub(crate) mod geometry;
mod markup;
mod placement;
mod routes;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::context::Context;
use crate::output::{self, Output};

/// The most that is laid out as SVG. Nobody could read more, and the time grows quadratically.
const MAX_SVG_STATES: usize = 150;
const MAX_SVG_ARROWS: usize = 600;

/// The most lines in a state's box or on an arrow.
const MAX_LINES: usize = 10;

/// A model as states and arrows.
#[derive(Default, Serialize)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
}

#[derive(Serialize)]
pub(crate) struct Node {
    pub(crate) name: String,
    /// The probability of starting here.
    pub(crate) start: f64,
    /// Symbols and their probabilities.
    pub(crate) emissions: Vec<(String, f64)>,
    /// Further lines of text for the state's box.
    pub(crate) notes: Vec<String>,
}

/// Edges that join the same two states are drawn as one arrow, with a line of text for each.
#[derive(Serialize)]
pub(crate) struct Edge {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) prob: f64,
    /// The symbol of an arc that emits just one.
    pub(crate) symbol: Option<String>,
    /// Symbols and their probabilities, for a transition that chooses among them.
    pub(crate) emissions: Vec<(String, f64)>,
}

impl Node {
    pub(crate) fn new(name: &str, start: f64) -> Self {
        Self { name: name.into(), start, emissions: Vec::new(), notes: Vec::new() }
    }
}

impl Edge {
    pub(crate) fn new(from: usize, to: usize, prob: f64) -> Self {
        Self { from, to, prob, symbol: None, emissions: Vec::new() }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Svg,
}

#[derive(clap::Args)]
pub(crate) struct DrawArgs {
    /// Write to this file, whose extension (.dot, .mmd, .svg) sets the format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format; svg needs no other program [default: by extension, else dot]
    #[arg(long, alias = "to", ignore_case = true)]
    format: Option<Format>,
    /// Leave out the arrows and emissions below this probability
    #[arg(long, value_name = "P", default_value_t = 0.0)]
    min_prob: f64,
}

impl DrawArgs {
    /// Draws `graph`, or under `--json` lists its parts.
    pub(crate) fn write(&self, mut graph: Graph, context: &Context) -> Result<()> {
        let shown = |prob: f64| prob > 0.0 && prob >= self.min_prob;
        graph.edges.retain(|edge| shown(edge.prob));
        let of_nodes = graph.nodes.iter_mut().map(|node| &mut node.emissions);
        for emissions in of_nodes.chain(graph.edges.iter_mut().map(|edge| &mut edge.emissions)) {
            emissions.retain(|&(_, prob)| shown(prob));
        }
        let mut out = Output::new(self.output.as_deref())?;
        if context.json {
            output::write_json(&mut out, &graph)?;
            return out.finish();
        }
        let figure = Figure::of(&graph);
        let text = match self.format()? {
            Format::Dot => markup::dot(&figure),
            Format::Mermaid => markup::mermaid(&figure),
            Format::Svg => {
                let (states, arrows) = (figure.states.len(), figure.arrows.len());
                ensure!(
                    states <= MAX_SVG_STATES && arrows <= MAX_SVG_ARROWS,
                    "{states} states and {arrows} arrows are over the limit for SVG of \
                     {MAX_SVG_STATES} and {MAX_SVG_ARROWS}; use --min-prob, or --format dot"
                );
                diagram::svg(figure)
            }
        };
        out.write_all(text.as_bytes())?;
        out.finish()
    }

    fn format(&self) -> Result<Format> {
        let extension = self.output.as_ref().map(markov_core::io::extension).unwrap_or_default();
        Ok(match (self.format, &*extension) {
            (Some(format), _) => format,
            (_, "svg") => Format::Svg,
            (_, "mmd" | "mermaid") => Format::Mermaid,
            (_, "dot" | "gv" | "txt" | "") => Format::Dot,
            _ => bail!("cannot draw a .{extension} file; use .svg, .dot or .mmd, or --format"),
        })
    }
}

/// A graph in the words that every format shows.
struct Figure {
    states: Vec<State>,
    arrows: Vec<Arrow>,
}

struct State {
    name: String,
    lines: Vec<String>,
    /// The label of the arrow that marks a start state.
    start: Option<String>,
}

struct Arrow {
    from: usize,
    to: usize,
    prob: f64,
    lines: Vec<String>,
}

impl Figure {
    fn of(graph: &Graph) -> Self {
        let states = graph.nodes.iter().map(|node| State {
            name: visible(&node.name),
            lines: [node.notes.clone(), likeliest(emission_lines(&node.emissions))].concat(),
            start: (node.start > 0.0).then(|| short(node.start)),
        });
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        for edge in &graph.edges {
            bundles.entry((edge.from, edge.to)).or_default().push(edge);
        }
        let arrows = bundles.into_iter().map(|((from, to), edges)| {
            let lines = edges.iter().flat_map(|edge| {
                let own = match &edge.symbol {
                    Some(symbol) => (edge.prob, emission_line(symbol, edge.prob)),
                    None => (f64::INFINITY, short(edge.prob)),
                };
                std::iter::once(own).chain(emission_lines(&edge.emissions))
            });
            let prob = edges.iter().map(|edge| edge.prob).sum();
            Arrow { from, to, prob, lines: likeliest(lines) }
        });
        Self { states: states.collect(), arrows: arrows.collect() }
    }
}

fn emission_line(symbol: &str, prob: f64) -> String {
    format!("{} / {}", visible(symbol), short(prob))
}

fn emission_lines(emissions: &[(String, f64)]) -> impl Iterator<Item = (f64, String)> {
    emissions.iter().map(|(symbol, prob)| (*prob, emission_line(symbol, *prob)))
}

/// All the lines in their order, or the likeliest ones and a count of the rest.
fn likeliest(lines: impl Iterator<Item = (f64, String)>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    if lines.len() > MAX_LINES {
        lines.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rest = lines.drain(MAX_LINES - 1..).count();
        lines.push((0.0, format!("and {rest} more")));
    }
    lines.into_iter().map(|(_, line)| line).collect()
}

/// A name that leaves a mark on the page even if it is blank.
fn visible(name: &str) -> String {
    output::printable(&if name.trim().is_empty() { format!("\"{name}\"") } else { name.into() })
}

/// A number to three significant digits.
pub(crate) fn short(value: f64) -> String {
    output::number(format!("{value:.2e}").parse().unwrap_or(value))
}
