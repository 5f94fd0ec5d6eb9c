//! `hmm predict`, `hmm enumerate` and `hmm sample`: what a model may emit.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use hmm_convert::Model;
use markov_core::hmm::{Discrete, Hmm, MAX_RANKED};
use serde::Serialize;
use serde_json::json;

use super::model::{load, with_model};
use super::notation::Notation;
use super::reader::Separator;
use super::sequences::{Batch, Replies, Sequences, impossible, push};
use crate::context::Context;
use crate::output::{self, Output};

/// The longest sample, which is held in memory.
const MAX_LENGTH: i64 = 100_000_000;

/// Print the likeliest next symbols after a sequence
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli hmm predict fixtures/two-states.toml x")]
pub(super) struct Predict {
    /// A model file of any discrete form
    model: PathBuf,
    #[command(flatten)]
    sequences: Sequences,
    /// Print up to K symbols
    #[arg(long, value_name = "K", default_value_t = 20)]
    top: usize,
}

#[derive(Serialize)]
struct Prediction<'a> {
    next: Vec<Next<'a>>,
}

#[derive(Serialize)]
struct Next<'a> {
    symbol: &'a str,
    prob: f64,
}

impl Predict {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let model = &load(&self.model, context)?;
        let in_paragraphs = !self.sequences.is_single() && !context.json;
        self.sequences.answer(model, context, || {
            |batch: &Batch<Model>, replies: &mut Replies| {
                for sequence in batch.sequences() {
                    replies.add(|_, out| {
                        let mut filter = model.filter();
                        match push(model, &mut filter, sequence) {
                            Ok(()) => self.write(model, &filter.predict(), context, out)?,
                            Err(error) => impossible(error, "next", context, out)?,
                        }
                        out.extend(in_paragraphs.then_some(b'\n'));
                        Ok(())
                    });
                }
            }
        })
    }

    fn write(
        &self,
        model: &Model,
        probs: &[f64],
        context: &Context,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let mut next: Vec<_> =
            model.symbols().names().zip(probs).filter(|next| *next.1 > 0.0).collect();
        next.sort_by(|a, b| b.1.total_cmp(a.1));
        next.truncate(self.top);
        if context.json {
            let next = next.into_iter().map(|(symbol, &prob)| Next { symbol, prob }).collect();
            return Ok(output::write_json(out, &Prediction { next })?);
        }
        for (symbol, &prob) in next {
            writeln!(out, "{}\t{}", output::printable(symbol), output::number(prob))?;
        }
        Ok(())
    }
}

/// List the likeliest strings of a length, with those that end sooner
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli hmm enumerate fixtures/tomato.toml --length 6")]
pub(super) struct Enumerate {
    /// A model file of any discrete form
    model: PathBuf,
    /// The number of symbols
    #[arg(short, long, value_name = "T")]
    length: usize,
    /// Print up to K strings
    #[arg(long, value_name = "K", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_RANKED as i64))]
    top: u32,
}

impl Enumerate {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (model, mut out) = (load(&self.model, context)?, Output::standard());
        let strings = model.likeliest(self.length, self.top as usize)?;
        let named = strings.iter().map(|string| {
            let names = string.symbols.iter().map(|&symbol| model.symbols().name(symbol));
            (names.collect::<Vec<_>>(), string.log_prob)
        });
        if context.json {
            let strings = named.map(
                |(symbols, p)| json!({ "symbols": symbols, "prob": p.prob(), "log_prob": p.ln() }),
            );
            output::write_json(&mut out, &json!({ "strings": strings.collect::<Vec<_>>() }))?;
        } else {
            for (symbols, log_prob) in named {
                writeln!(
                    out,
                    "{}\t{}",
                    output::printable(&symbols.join(" ")),
                    output::probability(log_prob)
                )?;
            }
        }
        out.finish()
    }
}

/// Draw random sequences, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli hmm sample fixtures/tomato.toml --count 3 --seed 1")]
pub(super) struct Sample {
    /// A model file of any form
    model: PathBuf,
    /// The number of symbols, unless a sequence ends sooner
    #[arg(short, long, value_name = "T", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MAX_LENGTH))]
    length: u32,
    /// The number of sequences
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// Show the states too, as SYMBOL/STATE
    #[arg(long)]
    labelled: bool,
}

#[derive(Serialize)]
struct Drawn<'a> {
    symbols: Vec<&'a str>,
    states: Vec<&'a str>,
}

impl Sample {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        with_model!(&self.model, context, model => self.print(&model, context))
    }

    fn print(&self, model: &impl Notation, context: &Context) -> Result<()> {
        let (mut out, mut rng, mut line) = (Output::standard(), context.generator(), String::new());
        let (silent, between) = (
            model.emitter().silent_states(),
            if model.separator() == Separator::Tab { '\t' } else { ' ' },
        );
        for _ in 0..self.count {
            let sample = model.sample(self.length as usize, &mut rng);
            let mut states = sample.states.iter().map(|&state| model.states().name(state));
            let observations = sample.observations.chunks(model.dimension());
            if context.json {
                let spell = |observation| {
                    let start = line.len();
                    model.spell(observation, &mut line);
                    start..line.len()
                };
                let words: Vec<_> = observations.map(spell).collect();
                let symbols = words.into_iter().map(|word| &line[word]).collect();
                output::write_json(&mut out, &Drawn { symbols, states: states.collect() })?;
                line.clear();
                continue;
            }
            let before = std::iter::repeat_n(None, if self.labelled { silent } else { 0 });
            for observation in before.chain(observations.map(Some)) {
                observation.into_iter().for_each(|observation| model.spell(observation, &mut line));
                if self.labelled {
                    line.extend(["/", states.next().unwrap_or_default()]);
                }
                line.push(between);
            }
            line.pop();
            writeln!(out, "{line}")?;
            line.clear();
        }
        out.finish()
    }
}
