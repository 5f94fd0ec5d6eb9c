//! Other people's taggers, on the same data.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use hmm_tagger::Column;
use hmm_tagger::text::Format;

use super::texts::{self, Sentence};
use super::{Suite, TEST, TRAIN};
use crate::bench::case::{Size, process_seconds};
use crate::workspace;

const DRIVER: &str = "taggers.py";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Peer {
    CrfsuiteLbfgs,
    Crfsuite,
    Hunpos,
    NltkPerceptron,
    NltkTnt,
    Rustling,
}

/// What is measured of any tagger.
#[derive(Clone, Copy, serde::Deserialize)]
pub(super) struct Results {
    /// In percent.
    pub(super) accuracy: f64,
    #[serde(rename = "tokens_per_cpu_second")]
    pub(super) tokens_per_second: f64,
    #[serde(rename = "train_cpu_seconds")]
    pub(super) train_seconds: f64,
    pub(super) model_bytes: u64,
}

impl Peer {
    pub(super) const ALL: [Self; 6] = {
        use Peer::*;
        [CrfsuiteLbfgs, Crfsuite, Hunpos, NltkPerceptron, NltkTnt, Rustling]
    };

    pub(super) fn title(self) -> &'static str {
        self.names().0
    }

    /// The name in tables, and in `taggers.py`.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::CrfsuiteLbfgs => ("CRFsuite L-BFGS", "crfsuite-lbfgs"),
            Self::Crfsuite => ("CRFsuite", "crfsuite"),
            Self::Hunpos => ("HunPos", ""),
            Self::NltkPerceptron => ("NLTK perceptron", "nltk-perceptron"),
            Self::NltkTnt => ("NLTK TnT", "nltk-tnt"),
            Self::Rustling => ("rustling HMM", "rustling-hmm"),
        }
    }
}

impl Suite<'_> {
    /// A peer's results when trained on the treebank, if it is installed and wanted.
    pub(super) fn peer(&self, peer: Peer, column: Column) -> Result<Option<Results>> {
        if let Some(&results) = self.peers.borrow().get(&(peer, column.name())) {
            return Ok(results);
        }
        let results = match peer {
            Peer::Hunpos => self.hunpos(TRAIN, TEST, column)?,
            _ => self.driver(peer, column).map(results_of).transpose()?,
        };
        self.peers.borrow_mut().insert((peer, column.name()), results);
        Ok(results)
    }

    /// Runs the peers that train for longest side by side, since their time is counted as CPU time.
    pub(super) fn run_slow_peers(&self) -> Result<()> {
        let slowest = self.driver(Peer::CrfsuiteLbfgs, Column::Upos);
        let results = std::thread::scope(|scope| {
            let thread = scope.spawn(|| slowest.map(results_of).transpose());
            for peer in [Peer::NltkPerceptron, Peer::Crfsuite, Peer::NltkTnt] {
                self.peer(peer, Column::Upos)?;
            }
            thread.join().expect("waiting for a process does not panic")
        })?;
        self.peers.borrow_mut().insert((Peer::CrfsuiteLbfgs, Column::Upos.name()), results);
        Ok(())
    }

    /// The fastest peer's tokens a second on a scratch file.
    pub(super) fn rustling_speed(&self, file: &str) -> Result<Option<f64>> {
        let results = self.driver_on(Peer::Rustling, Column::Upos, file).map(results_of);
        Ok(results.transpose()?.map(|results| results.tokens_per_second))
    }

    fn driver(&self, peer: Peer, column: Column) -> Option<Command> {
        // The slow ones are timed on a tenth of the text.
        let size = if peer == Peer::Rustling { Size::Large } else { Size::Usual };
        self.driver_on(peer, column, &texts::file(Format::Tokens, size))
    }

    /// The script holds itself to one thread, so it is free to run on any core.
    fn driver_on(&self, peer: Peer, column: Column, file: &str) -> Option<Command> {
        self.bench.peer_script(DRIVER, &["nltk", "pycrfsuite", "rustling"])?;
        let mut script = Command::new(workspace::python());
        script.arg(workspace::root().join("xtask/peers").join(DRIVER));
        let runs = if peer == Peer::Rustling { "3" } else { "1" };
        script.arg(peer.names().1).args([TRAIN, TEST].map(|name| self.bench.data(name)));
        script.args(["--column", column.name(), "--repeat", runs, "--speed"]);
        script.arg(self.bench.scratch(file));
        Some(script)
    }

    /// HunPos, as whole processes, trained and tested on these corpora.
    pub(super) fn hunpos(
        &self,
        train: &str,
        test: &str,
        column: Column,
    ) -> Result<Option<Results>> {
        let programs = ["hunpos-train", "hunpos-tag"].map(|name| self.bench.peer_program(name));
        let [Some(mut trainer), Some(mut tagger)] = programs else { return Ok(None) };
        let (model, input) = (self.bench.scratch("hunpos.model"), self.bench.scratch("hunpos.txt"));
        let read = |name| texts::read(&self.bench.data(name), column);

        write_for_hunpos(&input, &read(train)?, true)?;
        let train_seconds = seconds_on(trainer.arg(&model), &input)?;

        let gold = read(test)?;
        write_for_hunpos(&input, &gold, false)?;
        let tagged = tagger.arg(&model).stdin(File::open(&input)?).output()?.stdout;
        let tagged = String::from_utf8_lossy(&tagged);
        let tags = tagged.lines().filter_map(|line| line.split('\t').nth(1));
        let right = tags.zip(gold.iter().flatten()).filter(|(tag, gold)| *tag == gold.1).count();
        let accuracy = 100.0 * right as f64 / gold.iter().flatten().count() as f64;

        let brown = self.bench.scratch(&texts::file(Format::Slash, Size::Large));
        write_for_hunpos(&input, &texts::read(&brown, column)?, false)?;
        let tokens_per_second =
            self.texts.tokens(Size::Large) as f64 / seconds_on(&mut tagger, &input)?;
        let model_bytes = fs::metadata(&model).context("HunPos wrote no model")?.len();
        Ok(Some(Results { accuracy, tokens_per_second, train_seconds, model_bytes }))
    }
}

fn results_of(mut driver: Command) -> Result<Results> {
    Ok(serde_json::from_str(&workspace::output(&mut driver)?)?)
}

/// In Latin-1, since HunPos misreads the case of letters in UTF-8.
fn write_for_hunpos(path: &Path, sentences: &[Sentence], with_tags: bool) -> Result<()> {
    let mut text = String::new();
    for sentence in sentences {
        for (word, tag) in sentence {
            text.extend(if with_tags { [word, "\t", tag, "\n"] } else { [word, "", "", "\n"] });
        }
        text.push('\n');
    }
    let bytes: Vec<_> = text.chars().map(|letter| u8::try_from(letter).unwrap_or(0xa4)).collect();
    Ok(fs::write(path, bytes)?)
}

fn seconds_on(program: &mut Command, input: &Path) -> Result<f64> {
    process_seconds(|| Ok(program.stdin(File::open(input)?).output()?))
}
