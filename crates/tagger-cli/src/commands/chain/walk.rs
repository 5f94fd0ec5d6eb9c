//! `chain prob`, `step`, `enumerate` and `sample`.

use std::io::Write;

use anyhow::Result;
use markov_core::StateId;
use markov_core::chain::{Chain, ChainError};
use markov_core::io::{Block, composed};
use serde::Serialize;
use serde_json::json;

use super::letters::letters_per_state;
use super::model::{ByState, ModelArgs, numbered};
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
        let letters = self.letters.then(|| letters_per_state(chain));
        if self.states.is_empty() {
            let answer_lines = |block: &Block, out: &mut Vec<u8>| {
                for line in block.lines() {
                    let path = path(chain, letters, line.text.split_ascii_whitespace());
                    self.answer(chain, &path.map_err(|cause| line.error(cause))?, context, out)?;
                }
                Ok(())
            };
            out.map_lines(context, context.inputs(&[]), || answer_lines)?;
        } else {
            let path = path(chain, letters, self.states.iter().map(String::as_str));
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

/// The states that `words` name or, given `letters`, that each run of so many letters does.
fn path<'a>(
    chain: &Chain,
    letters: Option<usize>,
    words: impl Iterator<Item = &'a str>,
) -> Result<Vec<StateId>, ChainError> {
    let Some(letters) = letters else { return chain.path(words) };
    let text = composed(&words.collect::<String>()).into_owned();
    let bounds = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    if (1..letters).contains(&text.chars().count()) {
        return Err(ChainError::UnknownState(text));
    }
    chain.path(bounds.clone().zip(bounds.skip(letters)).map(|(start, end)| &text[start..end]))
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
}

impl Enumerate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (self.model.load(context)?, Output::standard());
        let sequences = chain.likeliest(self.length, self.top).map_err(self.model.blame())?;
        let listed = sequences.iter().map(|sequence| {
            let names = sequence.states.iter().map(|&state| chain.states().name(state));
            (names.collect::<Vec<_>>(), sequence.log_prob)
        });
        if context.json {
            let sequences = listed.map(
                |(states, p)| json!({ "states": states, "prob": p.prob(), "log_prob": p.ln() }),
            );
            output::write_json(&mut out, &json!({ "sequences": sequences.collect::<Vec<_>>() }))?;
        } else {
            for (states, log_prob) in listed {
                let states = output::printable(&states.join(" "));
                writeln!(out, "{states}\t{}", output::probability(log_prob))?;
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
        let [open, between, close] = match (context.json, self.letters) {
            (true, _) => ["{\"states\":[", ",", "]}\n"],
            (_, true) => ["", "", "\n"],
            _ => ["", " ", "\n"],
        };
        let spell = |name: &str| {
            if context.json { json!(name).to_string() } else { output::printable(name) }
        };
        // After the first state, overlapping ones each add a single letter.
        let shared = if self.letters && !context.json { letters_per_state(&chain) - 1 } else { 0 };
        let later = |name: &str| {
            between.to_owned() + &spell(&name.chars().skip(shared).collect::<String>())
        };
        let later: Vec<_> = chain.states().names().map(later).collect();
        let (sampler, mut rng, mut text) = (chain.sampler(), context.generator(), Vec::new());
        for _ in 0..self.count {
            let mut walk = sampler.walk(&mut rng).take(self.length);
            let first = walk.next().map(|state| spell(chain.states().name(state)));
            write!(text, "{open}{}", first.unwrap_or_default())?;
            for state in walk {
                text.extend_from_slice(later[state.index()].as_bytes());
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
