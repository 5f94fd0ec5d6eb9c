//! N-gram models against KenLM, and the classifier against the SMS spam collection.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ngram_hmm::{Classifier, Counter, Examples, Input, Model, Options, Smoothing};

use crate::{gcide, workspace};

/// What `lmplz` and `query` give: the n-grams of each order, then the perplexity with and without
/// unknown words.
type Figures = (&'static [usize], [f64; 2]);

const EWT: Figures = (&[19_677, 105_507, 167_020], [419.752_91, 233.702_12]);
const GCIDE: [Figures; 2] = [
    (&[643_728, 2_218_575, 3_431_299], [431.792_06, 194.348_80]),
    (&[643_728, 2_218_575, 3_431_299, 3_589_220, 3_218_695], [422.587_57, 189.930_44]),
];

const LEAST_SPAM_F1: f64 = 0.965;

pub(super) fn run(data: &Path, scratch: &Path) -> Result<()> {
    let [train, test] = ["train", "test"].map(|part| scratch.join(format!("ewt-{part}.txt")));
    fs::write(&train, word_forms(&data.join("en_ewt-train.conllu"))?)?;
    fs::write(&test, word_forms(&data.join("en_ewt-test.conllu"))?)?;
    check_figures("EWT", &train, &test, EWT)?;
    let [large_train, large_test] = gcide::files()?;
    GCIDE
        .into_iter()
        .try_for_each(|ours| check_figures("gcide", &large_train, &large_test, ours))?;
    check_spam(&data.join("sms-spam.tsv"))?;

    ensure!(workspace::python_has(&["kenlm"]), "this check needs `pip install kenlm`");
    let arpa = scratch.join("model.arpa");
    let pruned = Options { order: 4, prune: vec![0, 0, 1], ..Options::default() };
    let smoothed = |smoothing| Options { smoothing, ..Options::default() };
    let others = [Smoothing::WittenBell, Smoothing::DeletedInterpolation, Smoothing::AddK(0.1)];
    for options in [Options::default(), pruned.clone()].into_iter().chain(others.map(smoothed)) {
        let name = format!("our {} order {} in kenlm", options.smoothing, options.order);
        let model = trained(&train, options)?;
        model.save(&arpa)?;
        check_scores(&name, &model, &arpa, &test)?;
    }
    if which::which("lmplz").is_err() {
        println!("ngrams: lmplz is not on the PATH, so its files were not tried");
        return Ok(());
    }
    for (options, flags) in [(Options::default(), "-o 3"), (pruned, "-o 4 --prune 0 0 1")] {
        let mut lmplz = Command::new("lmplz");
        lmplz.args(flags.split(' ')).args(["-S", "256M", "--text"]).arg(&train);
        workspace::output(lmplz.arg("--arpa").arg(&arpa))?;
        let (theirs, ours) = (Model::open(&arpa)?, trained(&train, options)?);
        ensure!(theirs.sizes() == ours.sizes(), "lmplz {flags} keeps other n-grams than we do");
        check_scores(&format!("lmplz {flags}, loaded"), &theirs, &arpa, &test)?;
        check_scores(&format!("lmplz {flags}, trained again"), &ours, &arpa, &test)?;
    }
    Ok(())
}

/// A treebank's sentences, one on each line.
fn word_forms(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let sentence = |block: &str| {
        let rows = block.lines().filter_map(|row| row.split_once('\t'));
        let words = rows.filter(|(id, _)| id.parse::<u32>().is_ok());
        words.filter_map(|(_, rest)| rest.split('\t').next()).collect::<Vec<_>>().join(" ") + "\n"
    };
    Ok(text.trim_end().split("\n\n").map(sentence).collect())
}

fn trained(text: &Path, options: Options) -> Result<Model> {
    let mut counter = Counter::new(options)?;
    counter.read_text(&mut Input::open(text, None)?)?;
    Ok(counter.train()?)
}

fn check_figures(name: &str, train: &Path, test: &Path, (sizes, expected): Figures) -> Result<()> {
    let model = trained(train, Options { order: sizes.len(), ..Options::default() })?;
    let sum = model.perplexity(&mut Input::open(test, None)?)?;
    let found = [sum.with_oov(), sum.without_oov()].map(Option::unwrap_or_default);
    println!("ngrams: {name} has {:?} n-grams and perplexities {found:.5?}", model.sizes());
    ensure!(model.sizes() == sizes, "KenLM has {sizes:?} n-grams");
    let close =
        found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < 1e-5);
    ensure!(close, "KenLM has perplexities {expected:?}");
    Ok(())
}

/// Compares each word's score under `model` with what the kenlm package gives it under `arpa`.
fn check_scores(name: &str, model: &Model, arpa: &Path, test: &Path) -> Result<()> {
    let theirs = workspace::json_lines(workspace::peer_script("ngrams.py").arg(arpa).arg(test))?;
    let (text, mut scorer, mut worst) = (fs::read_to_string(test)?, model.scorer(), 0.0_f64);
    ensure!(theirs.len() == text.lines().count(), "{name}: kenlm left out lines");
    for (line, theirs) in text.lines().zip(theirs) {
        let (ours, theirs) =
            (scorer.line(line)?.words(), serde_json::from_value::<Vec<f64>>(theirs)?);
        ensure!(ours.len() == theirs.len(), "{name}: kenlm finds other words in {line:?}");
        worst = ours
            .zip(theirs)
            .fold(worst, |worst, (ours, theirs)| worst.max((ours.1.log10() - theirs).abs()));
    }
    println!("ngrams: {name}: log10 scores differ by at most {worst:.1e}");
    ensure!(worst < 1e-5, "{name}: the scores differ");
    Ok(())
}

/// Every fifth line is test.
fn check_spam(path: &Path) -> Result<()> {
    let (mut input, mut parts) = (Input::open(path, None)?, [String::new(), String::new()]);
    while let Some(line) = input.next_line()? {
        parts[usize::from(line.number % 5 == 0)].extend([line.text, "\n"]);
    }
    let [mut train, mut test] = [Examples::default(), Examples::default()];
    train.read(&mut Input::from_text("training lines", &parts[0]))?;
    test.read(&mut Input::from_text("test lines", &parts[1]))?;
    let report = Classifier::train(&train, Classifier::options())?.evaluate(&test);
    let f1 = report.labels.get("spam").context("no line is spam")?.f1();
    println!("ngrams: SMS spam F1 {f1:.4}, accuracy {:.4}", report.accuracy());
    ensure!(f1 >= LEAST_SPAM_F1, "the F1 is below {LEAST_SPAM_F1}");
    Ok(())
}
