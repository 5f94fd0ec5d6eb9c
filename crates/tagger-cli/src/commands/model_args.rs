//! The options that choose a tagger.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use hmm_tagger::{Column, Lexicon, Tagger};

use crate::context::Context;

#[derive(clap::Args)]
pub(crate) struct ModelArgs {
    /// Use a trained model or a hand-written HMM in place of the bundled English model
    #[arg(short, long, value_name = "M")]
    model: Option<PathBuf>,
    /// The bundled model's tags [default: penn]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "model")]
    tagset: Option<Tagset>,
    /// Hold listed words to their legal tags; each line is a word and its tags, with tabs between
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tagset {
    /// Penn Treebank tags, CoNLL-U's XPOS
    #[value(alias = "xpos")]
    Penn,
    /// Universal part-of-speech tags
    Upos,
}

impl ModelArgs {
    pub(crate) fn load(&self, context: &Context) -> Result<Tagger> {
        let tagger = match (&self.model, self.tagset) {
            (Some(path), _) => Tagger::from_source(context.open_model(path)?)?,
            (None, Some(Tagset::Upos)) => Tagger::english(Column::Upos),
            (None, Some(Tagset::Penn) | None) => Tagger::english(Column::Xpos),
        };
        let Some(path) = &self.lexicon else { return Ok(tagger) };
        tagger
            .with_lexicon(&read_lexicon(path, context)?)
            .with_context(|| path.display().to_string())
    }

    /// The bundled model for both columns, unless a model or a tagset is named. A lexicon then
    /// binds the one that knows more of its tags.
    pub(crate) fn load_both(&self, context: &Context) -> Result<Vec<Tagger>> {
        if self.model.is_some() || self.tagset.is_some() {
            return Ok(vec![self.load(context)?]);
        }
        let mut taggers = Column::ALL.map(Tagger::english).to_vec();
        if let Some(path) = &self.lexicon {
            let lexicon = read_lexicon(path, context)?;
            let shared = |tagger: &&mut Tagger| {
                lexicon.tags().names().filter(|tag| tagger.tags().id(tag).is_some()).count()
            };
            if let Some(tagger) = taggers.iter_mut().max_by_key(shared) {
                *tagger = tagger
                    .clone()
                    .with_lexicon(&lexicon)
                    .with_context(|| path.display().to_string())?;
            }
        }
        Ok(taggers)
    }
}

pub(crate) fn read_lexicon(path: &Path, context: &Context) -> Result<Lexicon> {
    Ok(Lexicon::read(&mut context.open(path)?)?)
}
