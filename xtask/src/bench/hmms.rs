//! HMMs with separate emissions, beside hmmlearn and dynamax.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use hmm_se::prelude::*;
use hmm_se::{CategoricalHmm, Estimable, FitOptions, Sampled, StateHmm, SymbolId, generator};
use rand::RngExt;
use serde::Serialize;
use serde_json::{Value, json};

use super::case::Interface;
use super::report::digits;
use super::{Bench, Size};
use crate::random_hmms::{self, Described, describe};
use crate::workspace::{self, markdown_table};

const OPERATIONS: [&str; 4] = ["forward", "Viterbi", "posteriors", "Baum-Welch"];
const SYMBOLS: usize = 32;
const LONG: usize = 100_000;
const SHORT: usize = 20;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut ratios = Vec::new();
    for states in [4, 16, 64, 256] {
        let (model, name) = (random_hmms::categorical(states, SYMBOLS)?, format!("dense {states}"));
        ratios.extend(beside_peers(bench, &name, &model, &symbols(LONG), &[LONG, SHORT])?);
    }
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let (cells, least) = (ratios.len(), ratios.iter().copied().fold(f64::INFINITY, f64::min));
        let summary = format!(
            "Over the {cells} dense cells, the geometric mean of the ratios is {}× (target 8×) and the least is {}× (target 2×).\n",
            digits(mean),
            digits(least)
        );
        bench.publish("hmms", "summary", &summary)?;
    }
    let gaussian = |spacing, full| random_hmms::gaussian(12, 6, spacing, full);
    for (name, model, length) in [
        ("diagonal", gaussian(1.0, false)?, 300),
        ("full", gaussian(1.0, true)?, 300),
        ("far apart", gaussian(60.0, false)?, 300),
        ("short", gaussian(1.0, false)?, SHORT),
        ("left to right", random_hmms::left_to_right(&gaussian(3.0, false)?)?, 100),
    ] {
        sampled_beside_peers(bench, &format!("Gaussian 12, {name}"), &model, length)?;
    }
    let banded = random_hmms::left_to_right(&random_hmms::categorical(30, SYMBOLS)?)?;
    sampled_beside_peers(bench, "left to right 30", &banded, SHORT)?;
    if bench.wants("arcs") {
        bench.publish("hmms", "arcs", &time_per_arc(bench)?)?;
    }
    vanishing_share(bench)?;
    growth(bench, "state emissions", &random_hmms::categorical(24, 100)?)?;
    growth(bench, "transition emissions", &random_hmms::on_transitions(10, 100)?)?;
    growth(bench, "Gaussian emissions", &random_hmms::gaussian(10, 4, 2.0, true)?)
}

/// The slowest way to score: one state's share vanishes, and at the last symbol it alone is left.
fn vanishing_share(bench: &Bench) -> Result<()> {
    let model = CategoricalHmm::parse(
        r#"kind = "state-emissions"
        start = { A = 0.5, B = 0.5 }
        transitions = { A = { A = 1 }, B = { B = 1 } }
        emissions = { A = { x = 1 }, B = { x = 0.5, y = 0.5 } }"#,
    )?;
    for (size, length) in [(Size::Tiny, 10), (Size::Usual, 1_000_000), (Size::Large, 10_000_000)] {
        if let Some(case) = bench.case("vanishing share: score", size, format!("{length} steps")) {
            let data: Vec<_> = (1..=length).map(|at| SymbolId((at == length).into())).collect();
            let (found, exact) = (model.score(&data)?.ln(), f64::from(length + 1) * 0.5_f64.ln());
            ensure!((found / exact - 1.0).abs() < 1e-9, "scored {found}, not {exact}");
            case.library(|| Ok(model.score(&data)?))?;
        }
    }
    Ok(())
}

fn symbols(count: usize) -> Vec<SymbolId> {
    let mut rng = generator(0);
    (0..count).map(|_| SymbolId(rng.random_range(0..SYMBOLS as u32))).collect()
}

/// Times one of the [`OPERATIONS`] on `data` cut into sequences, with a worker that stays warm.
fn time<M: Trainable>(
    case: &super::Case,
    operation: &str,
    model: &M,
    data: &[M::Observation],
    length: usize,
) -> Result<f64> {
    let (mut worker, sequences) = (model.worker(), || data.chunks(length * model.dimension()));
    let measure = case.library(|| {
        let mut all_possible = true;
        match operation {
            "forward" => {
                worker.score_each(sequences(), |score| all_possible &= black_box(score).is_ok())
            }
            "Viterbi" => {
                worker.viterbi_each(sequences(), |path| all_possible &= black_box(path).is_ok())
            }
            "posteriors" => worker
                .posteriors_each(sequences(), |table| all_possible &= black_box(table).is_ok()),
            _ => drop(black_box(model.baum_welch_step(sequences(), &FitOptions::default())?)),
        }
        ensure!(all_possible, "a sequence was refused");
        Ok(())
    })?;
    Ok(measure.seconds)
}

/// The same as [`beside_peers`], on the model's own output.
fn sampled_beside_peers<E: Described + Sampled + Estimable<Observation: Serialize>>(
    bench: &Bench,
    name: &str,
    model: &StateHmm<E>,
    length: usize,
) -> Result<()> {
    let rng = &mut generator(0);
    let data = (0..30_000 / length).flat_map(|_| model.sample(length, rng).observations);
    beside_peers(bench, name, model, &data.collect::<Vec<_>>(), &[length]).map(drop)
}

/// Gives the ratio to the faster peer for each length and operation.
fn beside_peers<E: Described + Estimable<Observation: Serialize>>(
    bench: &Bench,
    name: &str,
    model: &StateHmm<E>,
    data: &[E::Observation],
    lengths: &[usize],
) -> Result<Vec<f64>> {
    let (mut peers, mut ratios) = (Vec::new(), Vec::new());
    let feature = |operation| format!("{name}, {operation}");
    let wanted: Vec<_> =
        OPERATIONS.into_iter().filter(|&each| bench.wants(&feature(each))).collect();
    let script =
        (!wanted.is_empty()).then(|| bench.peer_script("hmms.py", &["hmmlearn", "dynamax"]));
    if let Some(mut script) = script.flatten() {
        let (mut problem, file) = (describe(model), bench.scratch("problem.json"));
        (problem["observations"], problem["lengths"]) = (json!(data), json!(lengths));
        problem["operations"] = json!(wanted);
        std::fs::write(&file, problem.to_string())?;
        peers = workspace::json_lines(script.arg(file))?;
    }
    for &length in lengths {
        let count = data.len() / model.dimension() / length;
        for operation in OPERATIONS {
            let feature = feature(operation);
            let Some(case) = bench.case(&feature, Size::Usual, format!("{count} × {length}"))
            else {
                continue;
            };
            let ours = time(&case, operation, model, data, length)?;
            let seconds = |line: &Value| line["seconds"].as_f64().unwrap_or(f64::NAN);
            let lines = peers
                .iter()
                .filter(|line| line["length"] == length && line["operation"] == operation);
            let Some(peer) = lines.min_by(|a, b| seconds(a).total_cmp(&seconds(b))) else {
                continue;
            };
            if let Some(theirs) = peer["log_likelihood"].as_f64() {
                let scores =
                    data.chunks(length * model.dimension()).map(|one| Ok(model.score(one)?.ln()));
                let total = scores.sum::<Result<f64>>()?;
                ensure!((total / theirs - 1.0).abs() < 1e-9, "{feature}: {total}, not {theirs}");
            }
            case.peer(
                peer["peer"].as_str().context("no name")?,
                seconds(peer),
                Interface::Library,
                2.0,
            );
            ratios.push(seconds(peer) / ours);
        }
    }
    Ok(ratios)
}

/// Whether any number of states, or sparseness, costs more than its arcs.
fn time_per_arc(bench: &Bench) -> Result<String> {
    let dense = [3, 4, 8, 16, 17, 24, 45, 48, 64, 100, 128]
        .map(|states| random_hmms::categorical(states, SYMBOLS));
    let sparse = [100, 1000, 10_000, 100_000].map(|states| random_hmms::sparse(states, 4));
    let mut rows =
        vec![["states", "arcs"].iter().chain(&OPERATIONS).map(|name| name.to_string()).collect()];
    for model in dense.into_iter().chain(sparse) {
        let model = model?;
        let (states, arcs) = (model.states().len(), model.transitions().arcs().len());
        let (data, mut row) = (
            symbols((10_000_000 / arcs).clamp(100, 20_000)),
            vec![states.to_string(), arcs.to_string()],
        );
        for operation in OPERATIONS {
            let case = bench
                .case(&format!("{arcs} arcs, {operation}"), Size::Tiny, states)
                .context("left out")?;
            let step = time(&case, operation, &model, &data, data.len())? * 1e9 / data.len() as f64;
            row.push(format!("{} ({:.2})", digits(step), step / arcs as f64));
        }
        rows.push(row);
    }
    Ok(markdown_table(&rows))
}

/// Each operation on one sequence of three lengths, through the calls that allocate.
fn growth<M: Trainable + Generative>(bench: &Bench, name: &str, model: &M) -> Result<()> {
    for (size, length) in [(Size::Tiny, 10), (Size::Usual, 20_000), (Size::Large, 200_000)] {
        let data = model.sample(length, &mut generator(0)).observations;
        let options = FitOptions { max_iterations: 3, ..FitOptions::default() };
        let filter = || {
            let mut filter = model.filter();
            data.chunks(model.dimension()).try_for_each(|observation| filter.push(observation))
        };
        let calls: [(_, &dyn Fn() -> Result<_, _>); 7] = [
            ("score", &|| model.score(&data).map(keep)),
            ("Viterbi", &|| model.viterbi(&data).map(keep)),
            ("10 best", &|| model.k_best(&data, 10).map(keep)),
            ("posteriors", &|| model.posteriors(&data).map(keep)),
            ("filter", &filter),
            ("fit, 3 steps", &|| model.fit([&data], &options).map(keep)),
            ("sample", &|| {
                keep(model.sample(length, &mut generator(0)));
                Ok(())
            }),
        ];
        for (operation, call) in calls {
            if let Some(case) =
                bench.case(&format!("{name}: {operation}"), size, format!("{length} steps"))
            {
                case.library(|| Ok(call()?))?;
            }
        }
    }
    Ok(())
}

fn keep<T>(answer: T) {
    black_box(answer);
}
