//! Training and evaluation.

use std::fs;

use anyhow::Result;
use hmm_tagger::text::{Format, read_tagged};
use hmm_tagger::{Column, Corpus, Evaluator, Input, Method, Tagger, TrainOptions};

use super::peers::Peer;
use super::texts::{self, SIZES};
use super::{Suite, TRAIN};
use crate::bench::case::{Interface, Size};

pub(super) fn run(suite: &Suite) -> Result<()> {
    let bench = suite.bench;
    let treebank = fs::read_to_string(bench.data(TRAIN))?;
    let sentences: Vec<_> = treebank.split_inclusive("\n\n").collect();
    for (size, name) in SIZES.into_iter().zip(["one sentence", "a tenth of EWT", "EWT"]) {
        let text: String = texts::sample(&sentences, size).copied().collect();
        fs::write(bench.scratch("ewt.conllu"), &text)?;
        for method in Method::ALL {
            train(suite, method, (size, name), &text)?;
        }
        evaluate(suite, (size, name), &text)?;
    }
    large_tagset(suite)
}

fn train(suite: &Suite, method: Method, (size, name): (Size, &str), text: &str) -> Result<()> {
    let Some(case) = suite.bench.case(&format!("train {method}"), size, name) else {
        return Ok(());
    };
    case.library(|| {
        let mut corpus = Corpus::new(Column::Upos);
        corpus.read(&mut Input::from_text("", text), Some(Format::Conllu))?;
        Ok(Tagger::train(&corpus, &TrainOptions { method, ..TrainOptions::default() })?)
    })?;
    case.cli(&format!("train ewt.conllu --method {method} -o trained.model"))?;
    let (peer, target) = match method {
        Method::Crf => (Peer::Crfsuite, 5.0),
        Method::Trigram => (Peer::Hunpos, 2.0),
        Method::Brill => (Peer::NltkPerceptron, 1.0),
        _ => (Peer::Rustling, 2.0),
    };
    if size == Size::Large
        && let Some(results) = suite.peer(peer, Column::Upos)?
    {
        case.peer(peer.title(), results.train_seconds, Interface::Cli, target);
    }
    Ok(())
}

fn evaluate(suite: &Suite, (size, name): (Size, &str), text: &str) -> Result<()> {
    let Some(case) = suite.bench.case("eval crf", size, name) else { return Ok(()) };
    let tagger = Tagger::english(Column::Upos);
    case.library(|| {
        accuracy(&super::unused(&tagger, size)?, &mut Input::from_text("ewt.conllu", text))
    })?;
    case.cli("eval ewt.conllu --tagset upos").map(drop)
}

/// In percent.
pub(super) fn accuracy(tagger: &Tagger, gold: &mut Input) -> Result<f64> {
    let mut evaluator = Evaluator::new(tagger);
    read_tagged(gold, None, tagger.column(), |sentence| {
        evaluator.add(sentence.words.iter().copied().zip(sentence.tags.iter().copied()));
        Ok(())
    })?;
    Ok(100.0 * evaluator.evaluation().overall().accuracy().unwrap_or_default())
}

/// `crf` on Brown's own 437 tags.
fn large_tagset(suite: &Suite) -> Result<()> {
    let (bench, name) = (suite.bench, "brown-train.txt");
    if !bench.wants("437 tags") {
        return Ok(());
    }
    if let Some(case) = bench.case("train crf, 437 tags", Size::Large, "Brown") {
        case.cli(&format!("train {} -o brown.model", suite.corpus(name)?))?;
        let on_treebank =
            suite.seconds(&format!("train {} -o trained.model", suite.corpus(TRAIN)?))?;
        case.peer("30 times ours on EWT", 30.0 * on_treebank, Interface::Cli, 1.0);
    }
    let input = suite.texts.describe(Size::Large);
    if let Some(case) = bench.case("tag crf, 437 tags", Size::Large, input) {
        let file = texts::file(Format::Tokens, Size::Large);
        case.cli(&format!("tag {file} --from tokens --model brown.model"))?;
        if let Some(hunpos) = suite.hunpos(name, "brown-test.txt", Column::Xpos)? {
            let seconds = suite.texts.tokens(Size::Large) as f64 / hunpos.tokens_per_second;
            case.peer(Peer::Hunpos.title(), seconds, Interface::Cli, 10.0);
        }
    }
    Ok(())
}
