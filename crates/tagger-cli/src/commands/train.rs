//! `train`: learning a tagger.

use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hmm_tagger::{Column, Corpus, Method, Tagger, TrainOptions};
use serde_json::json;

use super::conflict;
use super::format_args::FormatArgs;
use super::model_args::read_lexicon;
use crate::context::Context;
use crate::output::{self, Output};
use crate::progress;
use crate::standard::{binary_file, input_name, is_standard, or_standard_input};

/// Train a tagger on a tagged corpus, or on a lexicon
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagger-cli train train.conllu -o my.model\n  \
                        tagger-cli train corpus.tsv --method trigram -o my.model\n  \
                        tagger-cli train untagged.txt --lexicon legal.tsv -o my.model")]
pub(crate) struct Args {
    /// Tagged files or, with --lexicon, untagged text [default: standard input]
    corpus: Vec<PathBuf>,
    /// Where to save the model
    #[arg(short, long, value_name = "M", value_parser = binary_file())]
    output: PathBuf,
    #[command(flatten)]
    format: FormatArgs,
    /// How to learn [default: crf, or the method that the other options need]
    #[arg(long, ignore_case = true, value_parser = one_of(&Method::ALL, Method::name))]
    method: Option<Method>,
    /// The CoNLL-U column to learn from and to fill in
    #[arg(long, ignore_case = true, default_value = "upos", value_parser = one_of(&Column::ALL, Column::name))]
    column: Column,
    /// Legal tags, which the model keeps; each line is a word and its tags, with tabs between
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// Take transitions from this model of tag n-grams, as `ngram train` makes (bigram, trigram)
    #[arg(long, value_name = "FILE")]
    tag_ngrams: Option<PathBuf>,
    /// Count without smoothing, so that P(word given tag) is C(w,t)/C(t) (bigram, trigram)
    #[arg(long)]
    unsmoothed: bool,
    /// The tag of unknown words (baseline, brill) [default: the commonest tag of rare words]
    #[arg(long, value_name = "TAG")]
    unknown_tag: Option<String>,
    /// Learn at most N rules (brill) [default: 500]
    #[arg(long, value_name = "N")]
    max_rules: Option<usize>,
    /// Go over the corpus N times (crf, and Baum-Welch on untagged text)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    passes: Option<u16>,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&value| name(value))).try_map(move |text| {
        values
            .iter()
            .copied()
            .find(|&value| name(value).eq_ignore_ascii_case(&text))
            .ok_or("no such value")
    })
}

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let lexicon =
            self.lexicon.as_deref().map(|path| read_lexicon(path, context)).transpose()?;
        let tag_ngrams = self.tag_ngrams.as_deref().map(ngram_hmm::Model::open).transpose()?;
        let mut options = TrainOptions {
            method: self.method.or(self.implied_method()).unwrap_or_default(),
            seed: context.seed,
            passes: self.passes.map(usize::from),
            lexicon: lexicon.as_ref(),
            unknown_tag: self.unknown_tag.as_deref(),
            unsmoothed: self.unsmoothed,
            tag_ngrams: tag_ngrams.as_ref(),
            max_rules: self.max_rules,
            progress: None,
        };
        if let Err(error) = options.check() {
            conflict(error);
        }
        let corpus = self.read(context)?;
        if corpus.token_count() == 0 && self.method.or(self.implied_method()).is_none() {
            options.method = Method::Trigram;
        }
        let bar = progress::steps("training", 1);
        let report = |done: usize, total: usize| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        };
        let names =
            || or_standard_input(&self.corpus).map(input_name).collect::<Vec<_>>().join(", ");
        let tagger = Tagger::train(&corpus, &TrainOptions { progress: Some(&report), ..options })
            .with_context(names)?;
        bar.finish_and_clear();
        tagger.save(&self.output)?;
        tracing::debug!(?tagger, "saved");
        let mut out = Output::standard();
        if context.json {
            let summary = json!({"method": tagger.method().name(), "column": tagger.column().name(),
                "sentences": corpus.sentence_count(), "tokens": corpus.token_count(), "tag_count": tagger.tags().len()});
            output::write_json(&mut out, &summary)?;
        }
        out.finish()
    }

    fn implied_method(&self) -> Option<Method> {
        let implied = [
            (self.tag_ngrams.is_some(), Method::Trigram),
            (self.unsmoothed, Method::Bigram),
            (self.max_rules.is_some(), Method::Brill),
            (self.unknown_tag.is_some(), Method::Baseline),
        ];
        implied.into_iter().find_map(|(is_set, method)| is_set.then_some(method))
    }

    fn read(&self, context: &Context) -> Result<Corpus> {
        let (mut corpus, mut untagged_file) = (Corpus::new(self.column), None);
        let has_no_text = |lexicon| is_standard(lexicon) || stdin().is_terminal();
        if self.corpus.is_empty() && self.lexicon.as_deref().is_some_and(has_no_text) {
            return Ok(corpus);
        }
        for input in context.inputs_with_progress("reading", &self.corpus) {
            let (mut input, before) = (input?, (corpus.token_count(), corpus.untagged_count()));
            corpus.read(&mut input, self.format.from)?;
            if corpus.token_count() == before.0 && corpus.untagged_count() > before.1 {
                untagged_file.get_or_insert(input.error("found no tags; name the format with --from, or learn from untagged files alone with --lexicon"));
            }
        }
        match untagged_file {
            Some(error) if self.lexicon.is_none() || corpus.token_count() > 0 => Err(error.into()),
            _ => Ok(corpus),
        }
    }
}
