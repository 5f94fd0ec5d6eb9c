//! `chain`: visible Markov chains.

mod analyze;
mod fit;
mod model;
mod rank;
mod runs;
mod stationary;
mod walk;

use std::path::Path;

use anyhow::Result;
use markov_core::chain::Chain;
use markov_core::handwritten::{Source, Stored};
use serde_json::{Map, Value, json};

use self::model::ModelArgs;
use crate::context::Context;
use crate::draw::{DrawArgs, Edge, Graph, Node};

/// Fit and analyse visible Markov chains, and rank the nodes of a graph
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli chain analyze fixtures/dna.toml")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Prob(walk::Prob),
    Step(walk::Step),
    Enumerate(walk::Enumerate),
    Sample(walk::Sample),
    Stationary(stationary::Args),
    Analyze(analyze::Args),
    Rank(rank::Args),
    Fit(fit::Args),
    Draw(Draw),
}

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self.command {
            Command::Prob(args) => args.run(context),
            Command::Step(args) => args.run(context),
            Command::Enumerate(args) => args.run(context),
            Command::Sample(args) => args.run(context),
            Command::Stationary(args) => args.run(context),
            Command::Analyze(args) => args.run(context),
            Command::Rank(args) => args.run(context),
            Command::Fit(args) => args.run(context),
            Command::Draw(args) => args.run(context),
        }
    }
}

/// Draw the states and transitions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli chain draw fixtures/dna.toml -o dna.svg")]
struct Draw {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    draw: DrawArgs,
}

impl Draw {
    fn run(self, context: &Context) -> Result<()> {
        let (chain, mut graph) = (self.model.load(context)?, Graph::default());
        for (from, name) in chain.states().iter() {
            graph.nodes.push(Node::new(name, chain.start()[from.index()]));
            let transitions = chain.transitions(from);
            graph.edges.extend(transitions.map(|(to, p)| Edge::new(from.index(), to.index(), p)));
        }
        self.draw.write(graph, context)
    }
}

/// What `info` says of a file, if it holds a chain.
pub(super) fn describe(path: &Path, context: &Context) -> Result<Option<Map<String, Value>>> {
    let source = Source::open(path, context.encoding).ok();
    let Some(source) = source.filter(|source| source.kind() == Chain::FORMAT.kind) else {
        return Ok(None);
    };
    let chain = Chain::from_source(source)?;
    let classes = chain.classes();
    let facts = json!({
        "kind": Chain::FORMAT.kind,
        "states": chain.states().len(),
        "transitions": chain.transition_count(),
        "classes": classes.iter().count(),
        "closed_classes": classes.closed().count(),
    });
    Ok(facts.as_object().cloned())
}
