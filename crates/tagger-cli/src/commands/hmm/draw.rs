//! `hmm draw`.

use std::path::PathBuf;

use anyhow::Result;
use hmm_convert::Model;
use hmm_se::{Categorical, Sampled, StateHmm, Transitions};

use super::model::with_family;
use crate::context::Context;
use crate::draw::{DrawArgs, Edge, Graph, Node, short};

/// Draw the states, transitions and emissions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli hmm draw fixtures/tomato.toml -o tomato.svg")]
pub(super) struct Args {
    /// A model file of any form
    model: PathBuf,
    #[command(flatten)]
    draw: DrawArgs,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let source = context.open_model(&self.model)?;
        let graph = with_family!(source, model => with_means(&model), else {
            discrete(&Model::from_source(source)?)
        });
        self.draw.write(graph, context)
    }
}

fn discrete(model: &Model) -> Graph {
    let named = |emissions: &Categorical, emitter: usize| {
        let row = emissions.row(emitter);
        row.map(|(symbol, prob)| (emissions.symbols().name(symbol).to_owned(), prob)).collect()
    };
    let mut graph = Graph::default();
    match model {
        Model::Nondeterministic(model) => {
            graph.nodes.extend(model.states().names().map(|name| Node::new(name, 0.0)));
            model.start().iter().for_each(|&(state, prob)| graph.nodes[state.index()].start = prob);
            graph.edges.extend(model.arcs().iter().map(|arc| Edge {
                symbol: Some(model.symbols().name(arc.symbol).into()),
                ..Edge::new(arc.from.index(), arc.to.index(), arc.prob)
            }));
        }
        Model::StateEmissions(model) => {
            graph = skeleton(model.transitions());
            let nodes = graph.nodes.iter_mut().enumerate();
            nodes.for_each(|(state, node)| node.emissions = named(model.emissions(), state));
        }
        Model::TransitionEmissions(model) => {
            graph = skeleton(model.transitions());
            let edges = graph.edges.iter_mut().enumerate();
            edges.for_each(|(index, edge)| edge.emissions = named(model.emissions(), index));
        }
    }
    graph
}

fn with_means(model: &StateHmm<impl Sampled>) -> Graph {
    let mut graph = skeleton(model.transitions());
    for (state, node) in graph.nodes.iter_mut().enumerate() {
        let Some(mean) = model.emissions().expectation(state) else { continue };
        let shown: Vec<_> = mean.iter().take(4).map(|&x| short(x)).collect();
        node.notes.push(format!(
            "mean {}{}",
            shown.join(", "),
            if mean.len() > 4 { ", …" } else { "" }
        ));
    }
    graph
}

fn skeleton(transitions: &Transitions) -> Graph {
    let states = transitions.states().names().zip(transitions.start());
    let edges =
        transitions.arcs().map(|(from, to, prob)| Edge::new(from.index(), to.index(), prob));
    Graph {
        nodes: states.map(|(name, &start)| Node::new(name, start)).collect(),
        edges: edges.collect(),
    }
}
