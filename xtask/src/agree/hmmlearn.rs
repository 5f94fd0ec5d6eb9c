//! Scores, paths, posteriors and one EM step against hmmlearn's.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hmm_se::prelude::*;
use hmm_se::{Estimable, FitOptions, Sampled, StateHmm, generator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::random_hmms::{self, Described, describe};
use crate::workspace;

const TOLERANCE: f64 = 1e-9;
const LENGTH: usize = 250;
const SEQUENCES: usize = 8;

pub(super) fn run(scratch: &Path) -> Result<()> {
    let mut cases = Vec::new();
    for states in [2, 3, 8, 16, 17, 45] {
        cases.push(case(&random_hmms::categorical(states, 32)?)?);
        cases.push(case(&random_hmms::sparse(states, 2)?)?);
        for spacing in [1.0, 60.0] {
            cases.push(case(&random_hmms::gaussian(states, 3, spacing, false)?)?);
            cases.push(case(&random_hmms::gaussian(states, 3, spacing, true)?)?);
        }
    }
    let (questions, ours): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let file = scratch.join("cases.json");
    std::fs::write(&file, serde_json::to_string(&questions)?)?;
    let theirs = workspace::json_lines(workspace::peer_script("hmmlearn_answers.py").arg(file))?;
    ensure!(theirs.len() == ours.len(), "hmmlearn answered {} cases", theirs.len());

    let mut worst: f64 = 0.0;
    for (case, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
        for (name, theirs) in theirs.as_object().context("no answers")? {
            let (found, expected) = (numbers(&ours[name]), numbers(theirs));
            ensure!(found.len() == expected.len(), "case {case}: the sizes of {name} differ");
            // A covariance near 0 is a difference of larger numbers, and rounds as they do.
            let least = if name == "covariances" { 0.1 } else { 1e-100 };
            for (found, expected) in found.into_iter().zip(expected) {
                let error = (found - expected).abs() / expected.abs().max(least);
                ensure!(error <= TOLERANCE, "case {case}, {name}: {found:e}, not {expected:e}");
                worst = worst.max(error);
            }
        }
    }
    println!(
        "hmmlearn: {} models agree; the largest relative difference is {worst:.1e}",
        ours.len()
    );
    Ok(())
}

/// The question for the peer, and our answers to it.
fn case<E>(model: &StateHmm<E>) -> Result<(Value, Value)>
where
    E: Described + Sampled + Estimable<Observation: Serialize>,
{
    let rng = &mut generator(1);
    let data: Vec<_> = (0..SEQUENCES).map(|_| model.sample(LENGTH, rng).observations).collect();
    let (stepped, score) = model.baum_welch_step(&data, &FitOptions::default())?;
    let (mut question, mut answers) = (describe(model), describe(&stepped));
    (question["observations"], question["length"]) = (json!(data.concat()), json!(LENGTH));
    let (mut path_score, mut path, mut posteriors) = (0.0, Vec::new(), Vec::new());
    let mut forward = 0.0;
    for sequence in &data {
        let best = model.viterbi(sequence)?;
        path_score += best.log_prob.ln();
        path.extend_from_slice(&best.states);
        posteriors.extend(model.posteriors(sequence)?.rows().flatten().copied());
        forward += model.score(sequence)?.ln();
    }
    ensure!((forward / score.ln() - 1.0).abs() < TOLERANCE, "scoring and fitting disagree");
    (answers["score"], answers["path_score"]) = (json!(forward), json!(path_score));
    (answers["path"], answers["posteriors"]) = (json!(path), json!(posteriors));
    Ok((question, answers))
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => vec![value.as_f64().unwrap_or(f64::NAN)],
    }
}
