//! `hmm posterior` and `hmm filter`: the probability of each state at each position.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use fearless_simd::{Level, dispatch};
use markov_core::LogProb;
use markov_core::hmm::{self, HmmError, MAX_CELLS};
use markov_core::io::composed;

use super::decimals::{WIDTH, write_shares};
use super::exact_shares::Stages;
use super::model::with_model;
use super::notation::Notation;
use super::reader::Separator;
use super::score::Probability;
use super::sequences::{Batch, Replies, Sequences, follow, impossible};
use crate::context::Context;
use crate::output;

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
            let (mut worker, mut stages) = (model.worker(), None);
            move |batch: &Batch<M>, replies: &mut Replies| {
                worker.posteriors_each(batch.sequences(), |shares| {
                    let shares = shares.as_ref().map(|shares| (shares.rows(), shares.log_prob));
                    replies.add(|line, out| {
                        table.write(shares.map_err(Clone::clone), line, &mut stages, out)
                    });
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
            let (mut beliefs, mut stages) = (Vec::new(), None);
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
                        table.write(shares, line, &mut stages, out)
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
    /// A JSON answer, up to its first row.
    json_start: String,
    /// The length of a row after its word, and where each column's number goes in it.
    row_len: usize,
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
        let (mut row_len, mut places) = (0, Vec::new());
        for title in titles.clone() {
            row_len += title.chars().count();
            places.push(row_len - WIDTH);
        }
        let (has_start_row, in_paragraphs) =
            (model.emitter().silent_states() > 0, !sequences.is_single() && !context.json);
        Self {
            header: titles.collect::<String>() + "\n",
            json_start: format!(r#"{{"states":{},"{key}":["#, serde_json::json!(states)),
            row_len,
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
        stages: &mut Option<Stages>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        match shares {
            Err(error) => impossible(error, self.key, self.context, out)?,
            Ok((rows, log_prob)) if self.context.json => {
                self.write_json(rows, log_prob, stages.get_or_insert_with(Stages::new), out)?
            }
            Ok((rows, _)) => {
                // Where each byte is a printable letter, nothing needs composing, counting or escaping.
                let is_plain =
                    line.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
                let line = if is_plain { line.into() } else { composed(line) };
                let mut words = Vec::with_capacity(line.len() / 2 + 2);
                self.separator.words(&line, |word| words.push(word));
                let start = words.first().and_then(|word| word.strip_prefix('/'));
                if self.has_start_row && !start.is_some_and(|name| self.states.contains(&name)) {
                    words.insert(0, "(start)");
                }
                if is_plain {
                    self.write_rows(&words, str::len, rows, out);
                } else {
                    let words: Vec<_> = words.into_iter().map(output::printable).collect();
                    self.write_rows(&words, |word| word.chars().count(), rows, out);
                }
            }
        }
        out.extend(self.in_paragraphs.then_some(b'\n'));
        Ok(())
    }

    fn write_json<'r>(
        &self,
        rows: impl Iterator<Item = &'r [f64]>,
        log_prob: LogProb,
        stages: &mut Stages,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        out.extend_from_slice(self.json_start.as_bytes());
        dispatch!(Level::new(), simd => stages.write_lists(simd, rows, out));
        out.push(b']');
        // The probability's keys join this object, so its opening brace becomes a comma.
        let brace = out.len();
        output::write_json(out, &Probability::from(log_prob))?;
        out[brace] = b',';
        Ok(())
    }

    fn write_rows<'r>(
        &self,
        words: &[impl AsRef<str>],
        letters: impl Fn(&str) -> usize,
        rows: impl Iterator<Item = &'r [f64]>,
        out: &mut Vec<u8>,
    ) {
        let words = words.iter().map(AsRef::as_ref);
        let width = words.clone().map(&letters).max().unwrap_or(0).min(40);
        out.resize(out.len() + width, b' ');
        out.extend(self.header.as_bytes());
        let padded = |word: &str| word.len() + width.saturating_sub(letters(word));
        let start = out.len();
        let bytes: usize = words.clone().map(|word| padded(word) + self.row_len + 1).sum();
        out.resize(start + bytes, b' ');
        let (text, mut at) = (&mut out[start..], 0);
        for word in words.clone() {
            text[at..][..word.len()].copy_from_slice(word.as_bytes());
            at += padded(word) + self.row_len + 1;
            text[at - 1] = b'\n';
        }
        // The numbers get a loop with no call in it, which keeps their constants in registers.
        dispatch!(Level::new(), simd => {
            let (places, mut at) = (self.places.as_slice(), 0);
            for (word, row) in words.zip(rows) {
                write_shares(simd, row, places, &mut text[at + padded(word)..]);
                at += padded(word) + self.row_len + 1;
            }
        });
    }
}
