//! Retraining the bundled English models.

use std::path::Path;

use anyhow::{Result, ensure};
use hmm_tagger::{Column, Corpus, Input, Tagger, TrainOptions};

use crate::workspace::root;

/// The most that both models may take up together.
const MAX_BYTES: u64 = 6_000_000;

/// Trains with the default options, so `tagger-cli train` gives the same bytes.
pub(crate) fn run(data: &Path) -> Result<()> {
    let mut total = 0;
    for column in Column::ALL {
        let mut corpus = Corpus::new(column);
        corpus.read(&mut Input::open(data.join("en_ewt-train.conllu"), None)?, None)?;
        let name = format!("crates/hmm-tagger/models/english-{column}.model");
        Tagger::train(&corpus, &TrainOptions::default())?.save(root().join(&name))?;
        let bytes = root().join(&name).metadata()?.len();
        println!("{name}: {bytes} bytes");
        total += bytes;
    }
    ensure!(total <= MAX_BYTES, "the models take {total} bytes, over the limit of {MAX_BYTES}");
    Ok(())
}
