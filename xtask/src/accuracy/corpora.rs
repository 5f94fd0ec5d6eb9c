//! The corpora, with the floors and the peers' figures on each.

use std::path::Path;

use anyhow::Result;
use hmm_tagger::{Column, Corpus, Input};

pub(super) const PEERS: [&str; 5] =
    ["CRFsuite", "NLTK perceptron", "HunPos", "NLTK TnT", "rustling HMM"];

/// One corpus and tagset. Figures are percentages of the test file's tokens.
pub(super) struct Task {
    pub(super) name: &'static str,
    /// The files' names, with `*` for `train`, `dev` or `test`.
    files: &'static str,
    pub(super) column: Column,
    /// In the order of `Method::ALL`.
    pub(super) floors: [f64; 5],
    /// In the order of [`PEERS`], as `xtask/peers/taggers.py` and HunPos give them; NaN if not run.
    pub(super) peers: [f64; 5],
}

#[rustfmt::skip]
pub(super) const TASKS: [Task; 6] = [
    Task { name: "English, UPOS", files: "en_ewt-*.conllu", column: Column::Upos,
           floors: [95.8, 94.8, 94.5, 94.0, 86.1], peers: [95.02, 93.85, 93.91, 92.59, 90.24] },
    Task { name: "English, Penn", files: "en_ewt-*.conllu", column: Column::Xpos,
           floors: [95.3, 94.4, 93.9, 92.9, 83.7], peers: [94.54, 93.29, 93.55, 92.68, 90.33] },
    Task { name: "French", files: "fr_sequoia-*.conllu", column: Column::Upos,
           floors: [98.24, 97.7, 97.5, 96.8, 91.3], peers: [97.43, 96.27, 97.03, 96.59, 95.39] },
    Task { name: "Portuguese", files: "pt_bosque-*.conllu", column: Column::Upos,
           floors: [96.87, 96.0, 95.5, 95.7, 85.7], peers: [96.36, 95.68, 95.25, 93.90, 91.78] },
    Task { name: "Turkish", files: "tr_imst-*.conllu", column: Column::Upos,
           floors: [92.87, 92.0, 91.9, 89.9, 79.3], peers: [91.31, 87.13, 88.94, 89.04, 82.81] },
    Task { name: "Brown", files: "brown-*.txt", column: Column::Xpos,
           floors: [97.3, 96.9, 96.7, 95.7, 90.1], peers: [f64::NAN, f64::NAN, 96.39, 96.10, 94.64] },
];

impl Task {
    pub(super) fn read(&self, data: &Path, part: &str) -> Result<Corpus> {
        let mut corpus = Corpus::new(self.column);
        corpus.read(&mut Input::open(data.join(self.files.replace('*', part)), None)?, None)?;
        Ok(corpus)
    }
}
