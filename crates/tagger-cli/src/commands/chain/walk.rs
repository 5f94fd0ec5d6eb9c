//! `chain prob`, `step`, `enumerate` and `sample`.

use std::io::Write;

use anyhow::Result;
use markov_core::StateId;
use markov_core::chain::Chain;
use markov_core::io::Block;
use serde::Serialize;
use serde_json::json;

use super::model::{ByState, ModelArgs, numbered};
use super::runs::Runs;
use crate::context::Context;
use crate::output::{self, Output};

/// Give the probability that the chain begins with these states
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagger-cli chain prob fixtures/dna.toml T A C\n  \
                        echo TAC | tagger-cli chain prob fixtures/dna.toml --letters")]
pub(super) struct Prob {
    #[command(flatten)]
    model: ModelArgs,
    /// The states [default: a sequence a line from standard input]
    #[arg(value_name = "STATE", allow_negative_numbers = true)]
    states: Vec<String>,
    /// Take the states as one run of letters
    #[arg(long)]
    letters: bool,
    /// Take the first state as given, whatever the start distribution
    #[arg(long)]
    given_first: bool,
}

impl Prob {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (&self.model.load(context)?, Output::standard());
        let runs = Runs::new(chain, self.letters);
        if self.states.is_empty() {
            let answer_lines = |block: &Block, out: &mut Vec<u8>| {
                for line in block.lines() {
                    let path = runs.read_line(line.text);
                    self.answer(chain, &path.map_err(|cause| line.error(cause))?, context, out)?;
                }
                Ok(())
            };
            out.map_lines(context, context.inputs(&[]), || answer_lines)?;
        } else {
            let path = runs.read_arguments(&self.states);
            self.answer(chain, &path.map_err(self.model.blame())?, context, &mut out)?;
        }
        out.finish()
    }

    fn answer(
        &self,
        chain: &Chain,
        path: &[StateId],
        context: &Context,
        out: &mut impl Write,
    ) -> Result<()> {
        let log_prob =
            if self.given_first { chain.log_prob_given_first(path) } else { chain.log_prob(path) };
        if context.json {
            output::write_json(
                out,
                &json!({ "prob": log_prob.prob(), "log_prob": log_prob.ln() }),
            )?;
        } else {
            writeln!(out, "{}", output::probability(log_prob))?;
        }
        Ok(())
    }
}

/// Give the probability of each state, some steps after the start
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli chain step fixtures/dna.toml --steps 2 --start T")]
pub(super) struct Step {
    #[command(flatten)]
    model: ModelArgs,
    /// The number of steps
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    steps: usize,
}

#[derive(Serialize)]
struct Stepped<T> {
    steps: usize,
    distribution: T,
}

impl Step {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (self.model.load(context)?, Output::standard());
        let probs = chain.distribution_after(self.steps).map_err(self.model.blame())?;
        let distribution = ByState(&chain, numbered(&probs));
        if context.json {
            output::write_json(&mut out, &Stepped { steps: self.steps, distribution })?;
        } else {
            distribution.write_lines(&mut out)?;
        }
        out.finish()
    }
}

/// List the likeliest sequences of a length, best first
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli chain enumerate fixtures/dna.toml --length 3 --top 5"
)]
pub(super) struct Enumerate {
    #[command(flatten)]
    model: ModelArgs,
    /// The number of states in a sequence, unless it ends sooner
    #[arg(short, long, value_name = "N")]
    length: usize,
    /// List at most this many
    #[arg(short = 'k', long, alias = "nbest", value_name = "K", default_value_t = 20)]
    top: usize,
    /// Write each sequence as one run of letters
    #[arg(long)]
    letters: bool,
}

impl Enumerate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (self.model.load(context)?, Output::standard());
        let sequences = chain.likeliest(self.length, self.top).map_err(self.model.blame())?;
        if context.json {
            let sequences = sequences.iter().map(|sequence| {
                let names = sequence.states.iter().map(|&state| chain.states().name(state));
                let (states, p) = (Vec::from_iter(names), sequence.log_prob);
                json!({ "states": states, "prob": p.prob(), "log_prob": p.ln() })
            });
            output::write_json(&mut out, &json!({ "sequences": sequences.collect::<Vec<_>>() }))?;
        } else {
            let runs = Runs::new(&chain, self.letters);
            for sequence in &sequences {
                let text = output::printable(&runs.text(&sequence.states));
                writeln!(out, "{text}\t{}", output::probability(sequence.log_prob))?;
            }
        }
        out.finish()
    }
}

/// Take random walks, one on each line
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli chain sample fixtures/dna.toml --length 60 --letters --seed 7"
)]
pub(super) struct Sample {
    #[command(flatten)]
    model: ModelArgs,
    /// The number of states in a walk, unless it ends sooner
    #[arg(short, long, value_name = "N", default_value_t = 20)]
    length: usize,
    /// The number of walks
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// Write each walk as one run of letters
    #[arg(long)]
    letters: bool,
}

impl Sample {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (self.model.load(context)?, Output::standard());
        let [open, close] = if context.json { ["{\"states\":[", "]}\n"] } else { ["", "\n"] };
        let spell = |name: &str| {
            if context.json { json!(name).to_string() } else { output::printable(name) }
        };
        let runs = (!context.json).then(|| Runs::new(&chain, self.letters));
        // What a step into each state writes, and whether the walk ends there.
        let later = |(state, name)| match &runs {
            None => (format!(",{}", spell(name)), false),
            Some(runs) => (spell(&runs.added_by(state)), runs.ends_at(state)),
        };
        let later: Vec<_> = chain.states().iter().map(later).collect();
        let (sampler, mut rng, mut text) = (chain.sampler(), context.generator(), Vec::new());
        for _ in 0..self.count {
            let mut walk = sampler.walk(&mut rng).take(self.length);
            text.extend(open.bytes());
            let mut has_ended = walk.next().is_none_or(|first| {
                text.extend(spell(chain.states().name(first)).bytes());
                later[first.index()].1
            });
            while !has_ended && let Some(state) = walk.next() {
                let (added, is_last) = &later[state.index()];
                text.extend_from_slice(added.as_bytes());
                has_ended = *is_last;
                if text.len() > 1 << 16 {
                    out.drain(&mut text)?;
                }
            }
            text.extend(close.bytes());
            out.write_all(&text)?;
            text.clear();
        }
        out.finish()
    }
}
