//! `ngram`: n-gram language models.

mod count;
mod expand;
mod predict;
mod score;
pub(super) mod smoothing;
mod text;
mod train;

use std::path::{Path, PathBuf};

use anyhow::Result;
use markov_core::io::FileError;
use markov_core::model_file::ModelReader;
use ngram_hmm::{Estimate, MAX_ORDER, Model, Unit};
use serde_json::{Map, Value, json};

use crate::context::Context;
use crate::output::Output;
use crate::standard::is_standard;

/// Count, train, score and expand n-gram language models
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli ngram train fixtures/rhymes.txt --order 3 -o rhymes.arpa"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Train(train::Args),
    Perplexity(score::Perplexity),
    Score(score::Score),
    Next(predict::Next),
    Generate(predict::Generate),
    Count(count::Count),
    Merge(count::Merge),
    Convert(Convert),
    Expand(expand::Args),
}

impl Args {
    pub(super) fn is_merge(&self) -> bool {
        matches!(self.command, Command::Merge(_))
    }

    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self.command {
            Command::Train(args) => args.run(context),
            Command::Perplexity(args) => args.run(context),
            Command::Score(args) => args.run(context),
            Command::Next(args) => args.run(context),
            Command::Generate(args) => args.run(context),
            Command::Count(args) => args.run(context),
            Command::Merge(args) => args.run(context),
            Command::Convert(args) => {
                args.destination.write(&Estimate::from(&args.model.verified(context)?))
            }
            Command::Expand(args) => args.run(context),
        }
    }
}

/// Turn an ARPA file into the binary format, or back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli ngram convert fixtures/tiny.arpa -o tiny.bin")]
struct Convert {
    #[command(flatten)]
    model: ModelArg,
    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
struct Destination {
    /// Where to write: ARPA for .arpa, .arpa.gz and - (standard output), and otherwise binary
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Destination {
    fn write(&self, estimate: &Estimate) -> Result<()> {
        if !is_standard(&self.output) {
            return Ok(estimate.save(&self.output)?);
        }
        let mut out = Output::standard();
        estimate.write_arpa(&mut out)?;
        out.finish()
    }
}

#[derive(clap::Args)]
struct ModelArg {
    /// A binary n-gram model or an ARPA file
    model: PathBuf,
}

impl ModelArg {
    fn load(&self, context: &Context) -> Result<Model, FileError> {
        if ModelReader::recognizes(&self.model) {
            Model::open(&self.model)
        } else {
            Model::read_arpa(&mut context.open(&self.model)?)
        }
    }

    /// For the commands that read all of the model anyway.
    fn verified(&self, context: &Context) -> Result<Model, FileError> {
        let model = self.load(context)?;
        model.verify().map_err(|error| FileError::new(self.model.display(), error))?;
        Ok(model)
    }
}

pub(super) fn order_parser() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=MAX_ORDER as u64).into()
}

/// What `info` says of a file, if it holds an n-gram model.
pub(super) fn describe(path: &Path, context: &Context) -> Result<Option<Map<String, Value>>> {
    let binary = ModelReader::recognizes(path);
    let is_arpa = |mut input: ngram_hmm::Input| input.peek().is_ok_and(Model::is_arpa);
    let is_ours = if binary {
        ModelReader::open(path)?.kind() == Model::FORMAT.kind
    } else {
        context.open(path).is_ok_and(is_arpa)
    };
    if !is_ours {
        return Ok(None);
    }
    let model = ModelArg { model: path.into() }.verified(context)?;
    let mut facts = Map::new();
    facts.insert("kind".into(), Model::FORMAT.kind.into());
    facts.insert("format".into(), if binary { "binary" } else { "ARPA" }.into());
    facts.extend(model_facts(&model));
    facts.insert("vocabulary".into(), if model.is_closed() { "closed" } else { "open" }.into());
    facts.insert("ngrams".into(), json!(model.sizes()));
    Ok(Some(facts))
}

/// What a classifier's models have in common with any other.
pub(super) fn model_facts(model: &Model) -> Map<String, Value> {
    let unit = if model.unit() == Unit::Letters { "letters" } else { "words" };
    let facts = [("order", model.order().into()), ("unit", unit.into())];
    let smoothing = model.smoothing().map(|name| ("smoothing", name.into()));
    facts.into_iter().chain(smoothing).map(|(key, value)| (key.into(), value)).collect()
}
