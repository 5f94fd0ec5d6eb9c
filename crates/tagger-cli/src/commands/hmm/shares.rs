//! `hmm posterior` and `hmm filter`: the probability of each state at each position.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use markov_core::LogProb;
use markov_core::hmm::{self, HmmError, MAX_CELLS};
use markov_core::io::composed;
use serde::Serialize;

use super::model::with_model;
use super::notation::{Notation, Separator, silent_states};
use super::score::Probability;
use super::sequences::{Batch, Replies, Sequences, follow, impossible};
use crate::context::Context;
use crate::output;

/// The width of a share, which is printed with six decimals.
const WIDTH: usize = 8;

/// Print each state's probability at each position, given the whole sequence
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli hmm posterior fixtures/flies.toml Flies like a flower"
)]
pub(super) struct Posterior {
    /// A model file of any form
    model: PathBuf,
    #[command(flatten)]
    sequences: Sequences,
}

impl Posterior {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        with_model!(&self.model, context, model => self.print(&model, context))
    }

    fn print<M: Notation>(&self, model: &M, context: &Context) -> Result<()> {
        let table = &Table::new(model, "posteriors", &self.sequences, context);
        self.sequences.answer(model, context, || {
            let mut worker = model.worker();
            move |batch: &Batch<M>, replies: &mut Replies| {
                worker.posteriors_each(batch.sequences(), |shares| {
                    let shares = shares.as_ref().map(|shares| (shares.rows(), shares.log_prob));
                    replies.add(|line, out| table.write(shares.map_err(Clone::clone), line, out));
                });
            }
        })
    }
}

/// Print each state's probability at each position, given the sequence so far
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli hmm filter fixtures/two-states.toml x y")]
pub(super) struct Filter {
    /// A model file of any form
    model: PathBuf,
    #[command(flatten)]
    sequences: Sequences,
}

impl Filter {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        with_model!(&self.model, context, model => self.print(&model, context))
    }

    fn print<M: Notation>(&self, model: &M, context: &Context) -> Result<()> {
        let (table, states) =
            (&Table::new(model, "beliefs", &self.sequences, context), model.states().len());
        self.sequences.answer(model, context, || {
            let mut beliefs = Vec::new();
            move |batch: &Batch<M>, replies: &mut Replies| {
                for sequence in batch.sequences() {
                    replies.add(|line, out| {
                        let cells = sequence.observations.len() / model.dimension() * states;
                        let what = "the sequence's length times the number of states";
                        ensure!(cells <= MAX_CELLS, HmmError::TooLarge { what, limit: MAX_CELLS });
                        let mut filter = model.filter();
                        beliefs.clear();
                        let keep = |filter: &hmm::Filter<M>| beliefs.extend(filter.belief());
                        let followed = follow(model, &mut filter, sequence, keep);
                        let shares = followed.map(|()| (beliefs.chunks(states), filter.log_prob()));
                        table.write(shares, line, out)
                    });
                }
            }
        })
    }
}

/// Prints a row for each position and a column for each state.
struct Table<'a> {
    states: Vec<&'a str>,
    header: String,
    /// What comes before each column's number.
    margins: Vec<String>,
    has_start_row: bool,
    separator: Separator,
    key: &'static str,
    in_paragraphs: bool,
    context: &'a Context,
}

impl<'a> Table<'a> {
    fn new(
        model: &'a impl Notation,
        key: &'static str,
        sequences: &Sequences,
        context: &'a Context,
    ) -> Self {
        let states: Vec<_> = model.states().names().collect();
        let titles = states.iter().map(|name| format!("  {:>WIDTH$}", output::printable(name)));
        let margins =
            titles.clone().map(|title| " ".repeat(title.chars().count() - WIDTH)).collect();
        let (has_start_row, in_paragraphs) =
            (silent_states(model) > 0, !sequences.is_single() && !context.json);
        Self {
            header: titles.collect(),
            margins,
            states,
            has_start_row,
            separator: sequences.reader(model).separator,
            key,
            in_paragraphs,
            context,
        }
    }

    fn write<'r>(
        &self,
        shares: Result<(impl Iterator<Item = &'r [f64]>, LogProb), HmmError>,
        line: &str,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match shares {
            Err(error) => impossible(error, self.key, self.context, out)?,
            Ok((rows, log_prob)) if self.context.json => {
                let rows = [(self.key, rows.collect())].into();
                output::write_json(
                    out,
                    &Shares { states: &self.states, rows, probability: log_prob.into() },
                )?;
            }
            Ok((rows, _)) => {
                let line = composed(line);
                let words = self.separator.words(&line);
                let is_start = |word: &str| {
                    word.strip_prefix('/').is_some_and(|name| self.states.contains(&name))
                };
                let unnamed_start =
                    self.has_start_row && !words.clone().next().is_some_and(is_start);
                self.write_rows(
                    unnamed_start.then_some("(start)").into_iter().chain(words),
                    rows,
                    out,
                )?;
            }
        }
        out.extend(self.in_paragraphs.then_some(b'\n'));
        Ok(())
    }

    fn write_rows<'w, 'r>(
        &self,
        words: impl Iterator<Item = &'w str> + Clone,
        rows: impl Iterator<Item = &'r [f64]>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let width = words.clone().map(|word| word.chars().count()).max().unwrap_or(0).min(40);
        writeln!(out, "{:width$}{}", "", self.header)?;
        for (word, row) in words.zip(rows) {
            write!(out, "{:width$}", output::printable(word))?;
            for (margin, &share) in self.margins.iter().zip(row) {
                out.extend(margin.as_bytes());
                out.extend(six_decimals(share));
            }
            out.push(b'\n');
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Shares<'a> {
    states: &'a [&'a str],
    #[serde(flatten)]
    rows: std::collections::BTreeMap<&'a str, Vec<&'a [f64]>>,
    #[serde(flatten)]
    probability: Probability,
}

/// The standard formatter would take many times as long as finding the number did.
fn six_decimals(share: f64) -> [u8; WIDTH] {
    let millionths = (share * 1e6 + 0.5) as u32;
    let mut text = [1_000_000, 1, 100_000, 10_000, 1000, 100, 10, 1]
        .map(|unit| b'0' + (millionths / unit % 10) as u8);
    text[1] = b'.';
    text
}
