//! `classify`: a Markov model for each label.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use markov_core::io::Block;
use markov_core::model_file::ModelReader;
use ngram_hmm::{Classifier, Examples, Options, Prediction, Unit};
use serde_json::{Map, Value, json};

use super::conflict;
use super::ngram::smoothing::SmoothingArgs;
use super::ngram::{model_facts, order_parser};
use crate::context::Context;
use crate::output::{Output, table, write_json};
use crate::standard::binary_file;

/// Label texts, as for spam filtering or language identification
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli classify train fixtures/languages.tsv -o languages.bin"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Train(Train),
    Predict(Predict),
    Eval(Eval),
}

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        match self.command {
            Command::Train(args) => args.run(context),
            Command::Predict(args) => args.run(context),
            Command::Eval(args) => args.run(context),
        }
    }
}

#[derive(clap::Args)]
struct Labelled {
    /// Files of "label TAB text" lines [default: standard input]
    #[arg(value_name = "LABELLED")]
    files: Vec<PathBuf>,
}

impl Labelled {
    fn read(&self, context: &Context) -> Result<Examples> {
        let mut examples = Examples::default();
        context.inputs(&self.files).try_for_each(|input| examples.read(&mut input?))?;
        Ok(examples)
    }
}

/// Train a model for each label: by default over letters, with Witten-Bell smoothing
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli classify train fixtures/languages.tsv -o languages.bin"
)]
struct Train {
    #[command(flatten)]
    labelled: Labelled,
    /// Where to write the classifier
    #[arg(short, long, value_name = "M", value_parser = binary_file())]
    output: PathBuf,
    /// The length of the longest n-grams, from 1 to 8
    #[arg(long, value_name = "N", default_value_t = Classifier::options().order, value_parser = order_parser())]
    order: usize,
    /// Take words for the tokens; with --order 1 this is naive Bayes
    #[arg(long)]
    words: bool,
    #[command(flatten)]
    smoothing: SmoothingArgs,
}

impl Train {
    fn run(self, context: &Context) -> Result<()> {
        let (defaults, unit) =
            (Classifier::options(), if self.words { Unit::Words } else { Unit::Letters });
        let smoothing = self.smoothing.or(defaults.smoothing);
        let options = Options { order: self.order, unit, smoothing, ..defaults };
        options.check().unwrap_or_else(|error| conflict(error));
        Ok(Classifier::train(&self.labelled.read(context)?, options)?.save(&self.output)?)
    }
}

/// Print the likeliest label of each line, and its probability
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo \"wo ist der Hund\" | tagger-cli classify predict --model languages.bin"
)]
struct Predict {
    /// The classifier
    #[arg(short, long, value_name = "M")]
    model: PathBuf,
    /// Files with a text on each line [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Predict {
    fn run(self, context: &Context) -> Result<()> {
        let (classifier, mut out) = (Classifier::open(&self.model)?, Output::standard());
        out.map_lines(context, context.inputs(&self.files), || {
            let mut predictor = classifier.predictor();
            move |block: &Block, out: &mut Vec<u8>| {
                for Prediction { label, prob } in
                    predictor.predict(block.lines().map(|line| line.text))
                {
                    if context.json {
                        write_json(out, &json!({"label": label, "prob": prob}))?;
                    } else {
                        writeln!(out, "{label}\t{prob:.6}")?;
                    }
                }
                Ok(())
            }
        })?;
        out.finish()
    }
}

/// Measure accuracy, and each label's precision, recall and F1
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli classify eval --model languages.bin fixtures/languages.tsv"
)]
struct Eval {
    /// The classifier
    #[arg(short, long, value_name = "M")]
    model: PathBuf,
    #[command(flatten)]
    labelled: Labelled,
}

impl Eval {
    fn run(self, context: &Context) -> Result<()> {
        let classifier = Classifier::open(&self.model)?;
        let report = classifier.evaluate(&self.labelled.read(context)?);
        anyhow::ensure!(report.texts() > 0, "there are no labelled texts");
        let known: BTreeSet<_> = classifier.classes().map(|(label, ..)| label).collect();
        if let Some(label) = report.labels.keys().find(|label| !known.contains(label.as_str())) {
            tracing::warn!("the classifier was not trained on the label {label:.40}");
        }
        let mut out = Output::standard();
        if context.json {
            let labels = report.labels.iter().map(|(label, scores)| {
                let (precision, recall, f1) = (scores.precision(), scores.recall(), scores.f1());
                (label.clone(), json!({"texts": scores.gold, "precision": precision, "recall": recall, "f1": f1}))
            });
            let labels: Map<_, _> = labels.collect();
            write_json(
                &mut out,
                &json!({"texts": report.texts(), "accuracy": report.accuracy(), "labels": labels}),
            )?;
        } else {
            let header = ["label", "texts", "precision", "recall", "F1"].map(String::from);
            let rows = report.labels.iter().map(|(label, scores)| {
                let [precision, recall, f1] =
                    [scores.precision(), scores.recall(), Some(scores.f1())]
                        .map(|share| share.map_or("-".into(), |share| format!("{share:.4}")));
                [label.clone(), scores.gold.to_string(), precision, recall, f1]
            });
            writeln!(out, "accuracy {:.4} over {} texts\n", report.accuracy(), report.texts())?;
            out.write_all(table([header].into_iter().chain(rows)).as_bytes())?;
        }
        out.finish()
    }
}

/// What `info` says of a file, if it holds a classifier.
pub(super) fn describe(path: &Path, _: &Context) -> Result<Option<Map<String, Value>>> {
    if !ModelReader::recognizes(path) || ModelReader::open(path)?.kind() != Classifier::FORMAT.kind
    {
        return Ok(None);
    }
    let classifier = Classifier::open(path)?;
    let mut facts = Map::from_iter([("kind".into(), Classifier::FORMAT.kind.into())]);
    facts.extend(classifier.classes().take(1).flat_map(|(_, _, model)| model_facts(model)));
    facts.insert("labels".into(), classifier.classes().map(|(label, ..)| label).collect());
    facts
        .insert("examples".into(), classifier.classes().map(|(_, examples, _)| examples).collect());
    Ok(Some(facts))
}
