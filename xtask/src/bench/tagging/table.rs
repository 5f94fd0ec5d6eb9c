//! All methods and peers in one table and one plot.

use std::fs;

use anyhow::Result;
use hmm_tagger::text::Format;
use hmm_tagger::{Column, Input, Method};

use super::peers::{Peer, Results};
use super::plot::{self, Point};
use super::{Suite, TEST, TRAIN, learning, texts};
use crate::bench::case::Size;
use crate::bench::report::{digits, duration};
use crate::workspace::{self, markdown_table};

const PLOT: &str = "docs/benchmarks/accuracy-speed.svg";

pub(super) fn publish(suite: &Suite) -> Result<()> {
    if !suite.bench.wants("methods") {
        return Ok(());
    }
    let mut points = Vec::new();
    for method in Method::ALL {
        points.push(Point { name: method.name(), is_ours: true, results: measure(suite, method)? });
    }
    for peer in Peer::ALL {
        let point = |results| Point { name: peer.title(), is_ours: false, results };
        points.extend(suite.peer(peer, Column::Upos)?.map(point));
    }
    if suite.bench.args.write {
        fs::write(workspace::root().join(PLOT), plot::svg(&points))?;
    }
    let header = ["tagger", "accuracy, %", "thousand tokens/s", "training", "model, MB"];
    let mut rows = vec![header.map(String::from).to_vec()];
    rows.extend(points.iter().map(row));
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

fn row(&Point { name, is_ours, results }: &Point) -> Vec<String> {
    vec![
        if is_ours { format!("`{name}`") } else { name.into() },
        format!("{:.2}", results.accuracy),
        digits(results.tokens_per_second / 1e3),
        duration(results.train_seconds),
        digits(results.model_bytes as f64 / 1e6),
    ]
}
