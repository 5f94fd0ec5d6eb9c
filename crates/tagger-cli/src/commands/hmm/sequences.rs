//! Where sequences come from, and answering each in its turn.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use markov_core::StateId;
use markov_core::hmm::{Filter, HmmError, Sequence};
use markov_core::io::{Block, FileError, Input, Line, after_last_newline, map_in_order};
use serde_json::json;

use super::notation::Notation;
use super::reader::Reader;
use crate::context::Context;
use crate::output::{self, Output};

/// The name of the input that the SYMBOL arguments make.
const ARGUMENTS: &str = "";

/// Replies can be a hundred times as long as their lines, and those to this much text stay in the cache.
const BATCH_BYTES: usize = 4 << 10;

#[derive(clap::Args)]
pub(super) struct Sequences {
    /// The sequence; SYMBOL/STATE pins a state [default: read a sequence a line]
    #[arg(value_name = "SYMBOL", allow_negative_numbers = true)]
    symbols: Vec<String>,
    /// Read the sequences from this file [default: standard input]
    #[arg(short, long, value_name = "FILE", conflicts_with = "symbols")]
    input: Vec<PathBuf>,
    /// Take each character as a symbol
    #[arg(long)]
    pub(super) letters: bool,
    /// Take this word, such as ?, as a symbol that is not known
    #[arg(long, value_name = "WORD")]
    pub(super) missing: Option<String>,
}

impl Sequences {
    pub(super) fn reader<'a, M: Notation>(&'a self, model: &'a M) -> Reader<'a, M> {
        Reader::new(model, self.letters, self.missing.as_deref())
    }

    /// Whether `text` names no symbol.
    pub(super) fn is_missing(&self, text: &str) -> bool {
        text.is_empty() || self.missing.as_deref() == Some(text)
    }

    /// Whether there is just the one sequence in the arguments.
    pub(super) fn is_single(&self) -> bool {
        !self.symbols.is_empty()
    }

    pub(super) fn inputs<'a>(
        &'a self,
        context: &'a Context,
    ) -> Box<dyn Iterator<Item = Result<Input<'static>, FileError>> + 'a> {
        if !self.is_single() {
            return Box::new(context.inputs(&self.input));
        }
        let line = self.symbols.join("\t").replace('\n', "\t") + "\n";
        Box::new(std::iter::once(Input::new(ARGUMENTS, std::io::Cursor::new(line), None)))
    }

    /// Prints what an `Answer` replies to each batch of sequences, on all threads and in order.
    pub(super) fn answer<M: Notation, Answer>(
        &self,
        model: &M,
        context: &Context,
        new_answer: impl Fn() -> Answer + Sync,
    ) -> Result<()>
    where
        Answer: FnMut(&Batch<M>, &mut Replies),
    {
        let cut = |text: &str, searched: usize| {
            let mut full = text.bytes().enumerate().skip(searched.max(BATCH_BYTES));
            let end = full.find(|&(_, byte)| byte == b'\n');
            end.map(|(at, _)| at + 1).or_else(|| after_last_newline(text, searched))
        };
        let new_worker = || {
            let (mut reader, mut batch, mut answer) =
                (self.reader(model), Batch::new(), new_answer());
            move |block: &Block, out: &mut Vec<u8>| {
                let read = batch.read(&mut reader, block.lines());
                let mut replies = Replies { lines: Box::new(block.lines()), out, status: Ok(()) };
                answer(&batch, &mut replies);
                replies.status.and(read)
            }
        };
        let mut out = Output::standard();
        for input in self.inputs(context) {
            let mut input = input?;
            let read = |block: &mut Block| Ok(input.next_block(block, cut)?);
            map_in_order(context.threads(), read, new_worker, |bytes| out.drain(bytes))?;
        }
        out.finish()
    }
}

/// Takes a reply to each sequence of a batch in turn, up to the first that fails.
pub(super) struct Replies<'a> {
    lines: Box<dyn Iterator<Item = Line<'a>> + 'a>,
    out: &'a mut Vec<u8>,
    status: Result<()>,
}

impl Replies<'_> {
    /// Has `write` reply to the next sequence, given its text.
    pub(super) fn add(&mut self, write: impl FnOnce(&str, &mut Vec<u8>) -> Result<()>) {
        if let (Ok(()), Some(line)) = (&self.status, self.lines.next()) {
            self.status = write(line.text, self.out).map_err(|error| at_line(&line, error));
        }
    }
}

/// Many sequences, end to end.
pub(super) struct Batch<M: Notation> {
    observations: Vec<M::Observation>,
    pins: Vec<Option<StateId>>,
    /// Where each sequence starts in the two, then where the last ends.
    bounds: Vec<(usize, usize)>,
}

impl<M: Notation> Batch<M> {
    pub(super) fn new() -> Self {
        Self { observations: Vec::new(), pins: Vec::new(), bounds: Vec::new() }
    }

    /// Replaces the sequences with those of `lines`, up to the first that has an error.
    pub(super) fn read<'l>(
        &mut self,
        reader: &mut Reader<M>,
        lines: impl Iterator<Item = Line<'l>>,
    ) -> Result<()> {
        self.observations.clear();
        self.pins.clear();
        self.bounds.splice(.., [(0, 0)]);
        for line in lines {
            reader.read(line.text).map_err(|error| at_line(&line, error))?;
            self.observations.extend(&reader.observations);
            self.pins.extend(&reader.pins);
            self.bounds.push((self.observations.len(), self.pins.len()));
        }
        Ok(())
    }

    pub(super) fn sequences(&self) -> impl Iterator<Item = Sequence<'_, M::Observation>> {
        let pairs = self.bounds.windows(2).map(|pair| (pair[0], pair[1]));
        pairs.map(|(from, to)| {
            Sequence::pinned(&self.observations[from.0..to.0], &self.pins[from.1..to.1])
        })
    }
}

/// Gives `filter` a sequence with its pins, and shows it to `visit` in each state passed through.
pub(super) fn follow<M: Notation>(
    model: &M,
    filter: &mut Filter<M>,
    sequence: Sequence<M::Observation>,
    mut visit: impl FnMut(&Filter<M>),
) -> Result<(), HmmError> {
    let start = std::iter::repeat_n(&[][..], model.emitter().silent_states());
    let mut steps = start.chain(sequence.observations.chunks(model.dimension())).enumerate();
    steps.try_for_each(|(column, step)| {
        filter.push(step)?;
        sequence.pins.get(column).copied().flatten().map_or(Ok(()), |state| filter.pin(state))?;
        visit(filter);
        Ok(())
    })
}

/// Like [`follow`], for those who need only where it ends.
pub(super) fn push<M: Notation>(
    model: &M,
    filter: &mut Filter<M>,
    sequence: Sequence<M::Observation>,
) -> Result<(), HmmError> {
    match sequence.pins {
        [] => filter.push(sequence.observations),
        _ => follow(model, filter, sequence, |_| {}),
    }
}

/// Gives an error the place of its line, unless that came from the arguments.
pub(super) fn at_line(line: &Line, error: anyhow::Error) -> anyhow::Error {
    if line.source == ARGUMENTS { error } else { line.error(error).into() }
}

/// That a sequence is impossible is an answer, which this prints. It passes any other error on.
/// `key` is the JSON list that stays empty.
pub(super) fn impossible(
    error: HmmError,
    key: &str,
    context: &Context,
    out: &mut Vec<u8>,
) -> Result<()> {
    let HmmError::Impossible { position } = error else { return Err(error.into()) };
    if context.json {
        let answer =
            json!({ key: [], "prob": 0.0, "log_prob": null, "impossible_at": position + 1 });
        output::write_json(out, &answer)?;
    } else {
        writeln!(out, "{error}")?;
    }
    Ok(())
}
