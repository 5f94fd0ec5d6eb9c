//! All methods and peers in one table.

use std::fs;

use anyhow::Result;
use hmm_tagger::text::Format;
use hmm_tagger::{Column, Input, Method};

use super::peers::{Peer, Results};
use super::{Suite, TEST, TRAIN, learning, texts};
use crate::bench::case::Size;
use crate::bench::report::{digits, duration};
use crate::workspace::markdown_table;

pub(super) fn publish(suite: &Suite) -> Result<()> {
    if !suite.bench.wants("methods") {
        return Ok(());
    }
    let header = ["tagger", "accuracy, %", "thousand tokens/s", "training", "model, MB"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for method in Method::ALL {
        rows.push(row(format!("`{method}`"), measure(suite, method)?));
    }
    for peer in Peer::ALL {
        rows.extend(
            suite.peer(peer, Column::Upos)?.map(|results| row(peer.title().into(), results)),
        );
    }
    suite.bench.publish("tagging", "methods", &markdown_table(&rows))
}

fn measure(suite: &Suite, method: Method) -> Result<Results> {
    let train = format!("train {} --method {method} -o trained.model", suite.corpus(TRAIN)?);
    let train_seconds = suite.seconds(&train)?;
    let (tagger, model) = suite.model(method, Column::Upos)?;
    let file = texts::file(Format::Tokens, Size::Large);
    let seconds = suite.seconds(&format!("tag {file} --from tokens {model}"))?;
    Ok(Results {
        accuracy: learning::accuracy(&tagger, &mut Input::open(suite.bench.data(TEST), None)?)?,
        tokens_per_second: suite.texts.tokens(Size::Large) as f64 / seconds,
        train_seconds,
        model_bytes: fs::metadata(suite.bench.scratch("trained.model"))?.len(),
    })
}

fn row(name: String, results: Results) -> Vec<String> {
    vec![
        name,
        format!("{:.2}", results.accuracy),
        digits(results.tokens_per_second / 1e3),
        duration(results.train_seconds),
        digits(results.model_bytes as f64 / 1e6),
    ]
}
