//! Every method on every corpus, the bundled model, and taggers made from a lexicon.

use std::collections::BTreeSet;
use std::iter::once;
use std::path::Path;

use anyhow::Result;
use hmm_tagger::{Corpus, Evaluation, Evaluator, Lexicon, Method, Score, Tagger, TrainOptions};
use ngram_hmm::{Counter, Options};

use super::Report;
use super::corpora::{PEERS, TASKS};

/// The most calibration error, in points, that the bundled model may have.
const CALIBRATION_CEILING: f64 = 1.0;

fn evaluate(tagger: &Tagger, gold: &Corpus) -> Evaluation {
    let mut evaluator = Evaluator::new(tagger).calibrating(true);
    gold.sentences()
        .for_each(|sentence| evaluator.add(sentence.map(|(word, tag)| (word, Some(tag)))));
    evaluator.evaluation().clone()
}

fn percent(score: Score) -> f64 {
    100.0 * score.accuracy().unwrap_or_default()
}

fn miscalibration(evaluation: &Evaluation) -> f64 {
    100.0 * evaluation.calibration_error().unwrap_or(1.0)
}

pub(super) fn compare(
    data: &Path,
    part: &str,
    methods: &[Method],
    report: &mut Report,
) -> Result<()> {
    let header =
        once("tagger").chain(TASKS.iter().map(|task| task.name)).map(String::from).collect();
    let rows: Vec<Vec<_>> =
        once(header).chain(methods.iter().map(|method| vec![format!("`{method}`")])).collect();
    let (mut overall, mut unknown, mut calibration) = (rows.clone(), rows.clone(), rows);
    for task in &TASKS {
        let (corpus, gold) = (task.read(data, "train")?, task.read(data, part)?);
        let floors =
            Method::ALL.into_iter().zip(task.floors).filter(|(method, _)| methods.contains(method));
        for (row, (method, floor)) in (1..).zip(floors) {
            let evaluation = evaluate(&Tagger::train(&corpus, &TrainOptions::new(method))?, &gold);
            overall[row].push(report.at_least(
                &format!("{method} on {}", task.name),
                percent(evaluation.overall()),
                floor,
            ));
            unknown[row].push(format!("{:.2}", percent(evaluation.unknown)));
            calibration[row].push(format!("{:.2}", miscalibration(&evaluation)));
        }
    }
    for (peer, &name) in PEERS.iter().enumerate().filter(|_| part == "test") {
        let cell =
            |figure: f64| if figure.is_nan() { "not run".into() } else { format!("{figure:.2}") };
        overall.push(
            once(name.into()).chain(TASKS.iter().map(|task| cell(task.peers[peer]))).collect(),
        );
    }
    report.section("methods", overall);
    report.section("unknown", unknown);
    report.section("calibration", calibration);
    Ok(())
}

pub(super) fn bundled(data: &Path, part: &str, report: &mut Report) -> Result<()> {
    let mut rows = vec![
        ["tags", "all words", "unknown words", "calibration error"].map(String::from).to_vec(),
    ];
    for task in &TASKS[..2] {
        let evaluation = evaluate(&Tagger::english(task.column), &task.read(data, part)?);
        let name = format!("the bundled model on {}", task.name);
        rows.push(vec![
            task.name.into(),
            report.at_least(&name, percent(evaluation.overall()), task.floors[0]),
            format!("{:.2}", percent(evaluation.unknown)),
            report.under(
                &format!("the calibration error of {name}"),
                miscalibration(&evaluation),
                CALIBRATION_CEILING,
            ),
        ]);
    }
    report.section("bundled", rows);
    Ok(())
}

/// The lexicon, the untagged text and the tag n-grams all come from the training file.
pub(super) fn from_lexicon(data: &Path, part: &str, report: &mut Report) -> Result<()> {
    let mut rows =
        ["given", "a lexicon", "a lexicon and untagged text", "a lexicon and tag trigrams"]
            .map(|name| vec![name.to_owned()]);
    for (task, floors) in TASKS.iter().zip([[66.6, 87.0, 83.2], [58.0, 78.5, 83.0]]) {
        let (corpus, gold) = (task.read(data, "train")?, task.read(data, part)?);
        let (mut lexicon, nothing, mut text) =
            (Lexicon::default(), Corpus::new(task.column), Corpus::new(task.column));
        let mut counter = Counter::new(Options {
            smoothing: ngram_hmm::Smoothing::WittenBell,
            ..Options::default()
        })?;
        for sentence in corpus.sentences() {
            text.push_untagged(sentence.clone().map(|(word, _)| word));
            counter.add_sentence(sentence.map(|(_, tag)| tag))?;
        }
        // In the corpus's order, a word's first tag would give away its commonest.
        for (word, tag) in corpus.sentences().flatten().collect::<BTreeSet<_>>() {
            lexicon.insert(word, [tag])?;
        }
        let ngrams = counter.train()?;
        rows[0].push(task.name.into());
        let inputs = [(&nothing, None), (&text, None), (&nothing, Some(&ngrams))];
        for ((row, (corpus, tag_ngrams)), floor) in rows[1..].iter_mut().zip(inputs).zip(floors) {
            let options = TrainOptions {
                lexicon: Some(&lexicon),
                tag_ngrams,
                ..TrainOptions::new(Method::Trigram)
            };
            let accuracy = percent(evaluate(&Tagger::train(corpus, &options)?, &gold).overall());
            row.push(report.at_least(&format!("{} on {}", row[0], task.name), accuracy, floor));
        }
    }
    report.section("lexicon", rows.to_vec());
    Ok(())
}
