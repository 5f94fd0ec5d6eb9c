//! `eval`: a tagger's accuracy against gold tags.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use hmm_tagger::{Evaluation, Evaluator, Score};
use serde_json::{Value, json};

use super::format_args::FormatArgs;
use super::model_args::ModelArgs;
use crate::context::Context;
use crate::output::{self, Output, table};

/// Measure a tagger's accuracy against gold tags
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tagger-cli eval test.conllu --tagset upos\n  \
                        tagger-cli eval test.tsv --model my.model --json")]
pub(crate) struct Args {
    /// Tagged files [default: standard input]
    gold: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// List the N commonest confusions
    #[arg(long, value_name = "N", default_value_t = 10)]
    confusions: usize,
    /// Also measure how far confidence is from accuracy, as the expected calibration error
    #[arg(long)]
    calibration: bool,
}

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let tagger = self.model.load(context)?;
        let mut evaluator = Evaluator::new(&tagger).calibrating(self.calibration);
        for input in context.inputs_with_progress("evaluating", &self.gold) {
            evaluator.read(&mut input?, self.format.from)?;
        }
        let (evaluation, mut out) = (evaluator.evaluation(), Output::standard());
        let (overall, by_tag) = (evaluation.overall(), evaluation.by_tag());
        // Tagsets share a few tags by chance, such as SYM and X.
        let in_model = by_tag.iter().filter(|(tag, _)| tagger.tags().id(tag).is_some());
        ensure!(
            in_model.map(|(_, score)| score.gold).sum::<u64>() * 4 >= overall.tokens,
            "most gold tags, such as {:?}, are not the model's; choose one that fits with --tagset or --model",
            by_tag
                .iter()
                .map(|&(tag, _)| tag)
                .find(|tag| tagger.tags().id(tag).is_none())
                .unwrap_or_default(),
        );
        if context.json {
            output::write_json(&mut out, &to_json(evaluation, self.confusions))?;
        } else {
            out.write_all(to_text(evaluation, self.confusions).as_bytes())?;
        }
        out.finish()
    }
}

fn to_json(evaluation: &Evaluation, confusions: usize) -> Value {
    let tags = evaluation.by_tag().into_iter().map(|(tag, score)| {
        let (precision, recall) = (score.precision(), score.recall());
        json!({"tag": tag, "gold": score.gold, "predicted": score.predicted,
               "precision": precision, "recall": recall, "f1": score.f1()})
    });
    let confusions = evaluation.confusions().into_iter().take(confusions);
    let confusions =
        confusions.map(|it| json!({"gold": it.gold, "predicted": it.predicted, "count": it.count}));
    json!({
        "tokens": evaluation.overall().tokens,
        "accuracy": evaluation.overall().accuracy(),
        "known_tokens": evaluation.known.tokens,
        "known_accuracy": evaluation.known.accuracy(),
        "unknown_tokens": evaluation.unknown.tokens,
        "unknown_accuracy": evaluation.unknown.accuracy(),
        "sentences": evaluation.sentences.tokens,
        "sentence_accuracy": evaluation.sentences.accuracy(),
        "impossible_sentences": evaluation.impossible_sentences,
        "calibration_error": evaluation.calibration_error(),
        "tags": tags.collect::<Value>(),
        "confusions": confusions.collect::<Value>(),
    })
}

fn to_text(evaluation: &Evaluation, confusions: usize) -> String {
    let total = |name: &str, score: Score| {
        [name.into(), score.tokens.to_string(), percent(score.accuracy())]
    };
    let mut text = table([
        ["", "count", "accuracy"].map(String::from),
        total("tokens", evaluation.overall()),
        total("known words", evaluation.known),
        total("unknown words", evaluation.unknown),
        total("whole sentences", evaluation.sentences),
    ]);
    if evaluation.impossible_sentences > 0 {
        text += &format!(
            "\nsentences of probability 0, counted as wrong: {}\n",
            evaluation.impossible_sentences
        );
    }
    if let Some(error) = evaluation.calibration_error() {
        text += &format!("\nexpected calibration error: {}\n", percent(Some(error)));
    }
    let tags = evaluation.by_tag().into_iter().map(|(tag, score)| {
        let shares = [score.precision(), score.recall(), Some(score.f1())];
        [tag.into(), score.gold.to_string()].into_iter().chain(shares.map(percent)).collect()
    });
    text += &section(&["tag", "count", "precision", "recall", "F1"], tags);
    let confusions = evaluation.confusions().into_iter().take(confusions);
    let confusions =
        confusions.map(|it| vec![it.gold.into(), it.predicted.into(), it.count.to_string()]);
    text + &section(&["gold", "tagged as", "count"], confusions)
}

/// A table after a blank line, or nothing if it has no rows.
fn section(header: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|&name| name.into()).collect();
    if rows.len() == 0 {
        String::new()
    } else {
        format!("\n{}", table(std::iter::once(header).chain(rows)))
    }
}

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.2}%", 100.0 * share))
}
