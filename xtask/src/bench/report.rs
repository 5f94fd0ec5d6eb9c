//! Tables of results, and the gaps that they show.

use super::case::{Interface, Measure, Peer, Record, Size};
use crate::workspace::markdown_table;

/// The most that ten times the input may cost.
const MAX_GROWTH: f64 = 12.0;
/// The most that the binary may take on a large input, against its library call.
const MAX_CLI_COST: f64 = 2.0;
/// Or else the most that it may add to that call, against a plain copy of its bytes.
const MAX_COPY_COST: f64 = 2.0;

/// Each comparison with a peer; empty if there is none.
pub(super) fn peers(records: &[Record]) -> String {
    let mut rows = vec![header("feature,input,through,ours,peer,its time,ratio,target")];
    for (record, peer, ours) in comparisons(records) {
        rows.push(vec![
            record.feature.clone(),
            record.input.clone(),
            if peer.against == Interface::Cli { "CLI" } else { "library" }.into(),
            duration(ours),
            peer.name.clone(),
            duration(peer.seconds),
            format!("{}×", digits(peer.seconds / ours)),
            format!("{}×", peer.target),
        ]);
    }
    if rows.len() > 1 { markdown_table(&rows) } else { String::new() }
}

/// A row for each feature and interface, with a cell for each size.
pub(super) fn interfaces(records: &[Record]) -> String {
    let mut rows = vec![header("feature,usual input,through,tiny,usual,ten times,growth")];
    for usual in records.iter().filter(|record| record.size == Size::Usual) {
        for (name, interface) in [
            ("library", Interface::Library),
            ("CLI", Interface::Cli),
            ("CLI, to a file", Interface::ToFile),
            ("plain copy", Interface::Copy),
        ] {
            let sizes = [Size::Tiny, Size::Usual, Size::Large];
            let measures = sizes.map(|size| measure_at(records, usual, size, interface));
            if let [Some(_), Some(middle), large] | [_, Some(middle), large @ Some(_)] = measures {
                let mut row = vec![usual.feature.clone(), usual.input.clone(), name.into()];
                row.extend(measures.map(|measure| measure.map(cell).unwrap_or_default()));
                let growth = large.map(|large| digits(large.seconds / middle.seconds) + "×");
                let remark = if is_linear(records, usual) { "" } else { ", not linear" };
                row.push(growth.map(|growth| growth + remark).unwrap_or_default());
                rows.push(row);
            }
        }
    }
    markdown_table(&rows)
}

/// The missed targets, worst first.
pub(super) fn gaps(records: &[Record]) -> String {
    let mut gaps = Vec::new();
    let mut note = |record: &Record, found: f64, allowed: f64, what: &str| {
        let text = format!("{}, {}: {what}", record.feature, record.input);
        gaps.extend((found > allowed).then_some((found / allowed, text)));
    };
    for (record, peer, ours) in comparisons(records) {
        note(record, ours, peer.seconds / peer.target, &format!("time beside {}", peer.name));
    }
    for large in records.iter().filter(|record| record.size == Size::Large) {
        if let (Some(cli), Some(library)) = (large.cli, large.library) {
            let allowed = library.seconds * MAX_CLI_COST;
            match large.to_file.zip(large.copy).filter(|_| cli.seconds > allowed) {
                Some((to_file, copy)) => {
                    let (added, what) =
                        (to_file.seconds - library.seconds, "time beside a plain copy");
                    note(large, added, copy.seconds * MAX_COPY_COST, what);
                }
                None => note(large, cli.seconds, allowed, "the CLI's time over the library's"),
            }
        }
        if !is_linear(records, large) {
            continue;
        }
        for interface in [Interface::Library, Interface::Cli] {
            let usual = measure_at(records, large, Size::Usual, interface);
            let Some((after, before)) = measure(large, interface).zip(usual) else { continue };
            note(large, after.seconds / before.seconds, MAX_GROWTH, "growth of time");
            if let Some((after, before @ 1..)) = after.peak_bytes.zip(before.peak_bytes) {
                note(large, after as f64 / before as f64, MAX_GROWTH, "growth of memory");
            }
        }
    }
    gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lines = gaps.iter().map(|(excess, text)| format!("\n{excess:6.2}× the limit  {text}"));
    format!("{} gaps{}", gaps.len(), lines.collect::<String>())
}

/// Each peer's time with its record and our seconds.
fn comparisons(records: &[Record]) -> impl Iterator<Item = (&Record, &Peer, f64)> {
    records.iter().flat_map(|record| {
        let beside = move |peer: &Peer| measure(record, peer.against).map(|ours| ours.seconds);
        record.peers.iter().filter_map(move |peer| Some((record, peer, beside(peer)?)))
    })
}

fn measure(record: &Record, interface: Interface) -> Option<Measure> {
    match interface {
        Interface::Library => record.library,
        Interface::Cli => record.cli,
        Interface::ToFile => record.to_file,
        Interface::Copy => record.copy,
    }
}

fn measure_at(all: &[Record], like: &Record, size: Size, interface: Interface) -> Option<Measure> {
    measure(
        all.iter().find(|other| other.feature == like.feature && other.size == size)?,
        interface,
    )
}

fn is_linear(all: &[Record], like: &Record) -> bool {
    all.iter().all(|other| other.linear || other.feature != like.feature)
}

fn header(names: &str) -> Vec<String> {
    names.split(',').map(String::from).collect()
}

fn cell(measure: Measure) -> String {
    let memory = measure.peak_bytes.map(|bytes| format!(", {:.1} MB", bytes as f64 / 1e6));
    duration(measure.seconds) + &memory.unwrap_or_default()
}

pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", digits(seconds * 1e6)),
        ..1.0 => format!("{} ms", digits(seconds * 1e3)),
        _ => format!("{} s", digits(seconds)),
    }
}

/// About three significant digits.
pub(super) fn digits(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
