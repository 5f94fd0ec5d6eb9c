//! `hmm posterior` and `hmm filter`: the probability of each state at each position.

use std::borrow::Cow;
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
    /// A row of spaces as wide as the header, and where each column's number goes in it.
    blank_row: Vec<u8>,
    places: Vec<usize>,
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
        let (mut blank_row, mut places) = (Vec::new(), Vec::new());
        for title in titles.clone() {
            blank_row.extend(title.chars().map(|_| b' '));
            places.push(blank_row.len() - WIDTH);
        }
        blank_row.push(b'\n');
        let (has_start_row, in_paragraphs) =
            (silent_states(model) > 0, !sequences.is_single() && !context.json);
        Self {
            header: titles.collect(),
            blank_row,
            places,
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
            let word: Cow<str> = if word.contains(char::is_control) {
                output::printable(word).into()
            } else {
                word.into()
            };
            out.extend(word.as_bytes());
            out.resize(out.len() + width.saturating_sub(word.chars().count()), b' ');
            let start = out.len();
            out.extend(&self.blank_row);
            let cells = &mut out[start..];
            for (&place, &share) in self.places.iter().zip(row) {
                cells[place..][..WIDTH].copy_from_slice(&six_decimals(share));
            }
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
#[inline]
fn six_decimals(share: f64) -> [u8; WIDTH] {
    /// The text of each number below 1,000, first digit in the lowest byte.
    static DIGITS: [u32; 1000] = {
        let (mut table, mut number) = ([0; 1000], 0);
        while number < 1000 {
            table[number as usize] =
                0x30_3030 + number / 100 + ((number / 10 % 10) << 8) + ((number % 10) << 16);
            number += 1;
        }
        table
    };
    let millionths = (share * 1e6 + 0.5) as u32;
    if millionths >= 1_000_000 {
        return *b"1.000000";
    }
    let [high, low] = [millionths / 1000, millionths % 1000].map(|n| u64::from(DIGITS[n as usize]));
    (u64::from(u16::from_le_bytes(*b"0.")) | (high << 16) | (low << 40)).to_le_bytes()
}

#[test]
fn shares_look_as_the_standard_formatter_has_them() {
    for share in [0.0, 1e-300, 0.000_001, 0.123_456_7, 0.900_090_1, 0.999_999_9, 1.0] {
        assert_eq!(six_decimals(share), format!("{share:.6}").as_bytes());
    }
}
