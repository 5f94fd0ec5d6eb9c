//! `tag`: text in, tags out.

mod conversation;

use std::io::{IsTerminal, stdin, stdout};
use std::path::{Path, PathBuf};

use anyhow::Result;
use hmm_tagger::MAX_K;
use hmm_tagger::text::{Format, Pipeline, PipelineError, PipelineOptions, Tokenizer};
use indicatif::ProgressBar;

use self::conversation::Conversation;
use super::conflict;
use super::format_args::{FormatArgs, formats};
use super::model_args::ModelArgs;
use crate::context::Context;
use crate::output::Output;
use crate::progress;
use crate::standard::{STANDARD, or_standard_input};

/// Tag text with parts of speech
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  echo \"Time flies like an arrow.\" | tagger-cli tag\n  \
                        tagger-cli tag book.txt --tagset upos --to conllu -o book.conllu\n  \
                        tagger-cli tag posts.jsonl --text-field body --confidence")]
pub(crate) struct Args {
    /// The files to tag [default: standard input]
    files: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// The output's format [default: by the extension of --output; otherwise the input's if it holds
    /// tags, or else slash]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats(Format::holds_tags))]
    to: Option<Format>,
    /// Write to this file, which appears once it is whole and may be the input
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each sentence's K best taggings with their probabilities
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..=MAX_K as i64))]
    nbest: Option<u32>,
    /// Write the probability that each tag is right
    #[arg(long)]
    confidence: bool,
    /// Keep the tags that the input has, and fill the gaps, which are `_` or nothing
    #[arg(long)]
    keep_tags: bool,
    /// The key of the text in JSON Lines
    #[arg(long, value_name = "KEY", default_value = "text")]
    text_field: String,
    /// How to split raw text [default: english, or unicode for a model of another language]
    #[arg(long, value_enum, ignore_case = true, value_name = "RULES")]
    tokenizer: Option<Rules>,
    /// What to do with a bad record
    #[arg(long, value_enum, ignore_case = true, value_name = "ACTION", default_value = "stop")]
    on_error: OnError,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rules {
    /// The conventions of the English Web Treebank
    English,
    /// Unicode word boundaries
    Unicode,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum OnError {
    /// End the run with exit status 1
    Stop,
    /// Report it, write a stand-in so that output stays aligned with input, and go on
    Skip,
}

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let options = self.options(context);
        let writes = |path: &Path| options.formats(&path.to_string_lossy()).1;
        let first = or_standard_input(&self.files).map(writes).next();
        if or_standard_input(&self.files).any(|path| Some(writes(path)) != first) {
            conflict("the files would come back in different formats; choose one with --to");
        }
        let taggers = match first {
            Some(format) if format.has_both_columns() => self.model.load_both(context)?,
            _ => vec![self.model.load(context)?],
        };
        let is_prose = options.formats(STANDARD).0 == Format::Text;
        let mut pipeline = Pipeline::new(&taggers, options);
        let mut out = Output::new(self.output.as_deref())?;
        let bar = match out {
            // A bar would run through the results.
            Output::Standard(_) if stdout().is_terminal() => ProgressBar::hidden(),
            _ => progress::reading("tagging", &self.files),
        };
        for path in or_standard_input(&self.files) {
            let mut input = if is_prose {
                context.open_with(path, Conversation::default, &bar)?
            } else {
                context.open_with(path, stdin, &bar)?
            };
            match pipeline.run(&mut input, &mut out) {
                // Unwrapped, so that a closed pipe is known for one.
                Err(PipelineError::Output(error)) => return Err(error.into()),
                result => result?,
            }
        }
        drop(bar);
        out.finish()
    }

    fn options(&self, context: &Context) -> PipelineOptions {
        if context.json && self.to.is_some_and(|to| to != Format::Jsonl) {
            conflict("--json means --to jsonl, and cannot go with another format");
        }
        let named = self.output.as_ref().and_then(Format::from_path);
        PipelineOptions {
            from: self.format.from,
            to: self.to.or(context.json.then_some(Format::Jsonl)).or(named),
            tokenizer: self.tokenizer.map(|rules| match rules {
                Rules::English => Tokenizer::English,
                Rules::Unicode => Tokenizer::Unicode,
            }),
            text_field: self.text_field.clone(),
            nbest: self.nbest.map(|k| k as usize),
            confidence: self.confidence,
            keep_tags: self.keep_tags,
            skip_errors: self.on_error == OnError::Skip,
            threads: Some(context.threads()),
        }
    }

    /// Whether the output will hold all that `input` did.
    pub(super) fn keeps_all(&self, input: &Path, context: &Context) -> bool {
        let options = self.options(context);
        let (from, to) = options.formats(&input.to_string_lossy());
        or_standard_input(&self.files).any(|text| text == input)
            && match from {
                Format::Text | Format::Lines | Format::Tokens | Format::Slash => {
                    !options.skip_errors
                }
                _ => from == to,
            }
    }
}
