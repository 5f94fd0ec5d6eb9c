//! Scores, paths, posteriors and one EM step against hmmlearn's.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hmm_se::prelude::*;
use hmm_se::{Estimable, FitOptions, Sampled, StateHmm, StateId, generator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::random_hmms::{self, Described, describe};
use crate::workspace;

const TOLERANCE: f64 = 1e-9;
const LENGTH: usize = 250;
const SEQUENCES: usize = 8;

/// Compares the peer's answers to a question with ours, and gives the largest relative difference.
type Judge = Box<dyn Fn(&Value) -> Result<f64>>;

pub(super) fn run(scratch: &Path) -> Result<()> {
    let mut cases = Vec::new();
    for states in [2, 3, 8, 16, 17, 45] {
        cases.push(case(random_hmms::categorical(states, 32)?));
        cases.push(case(random_hmms::sparse(states, 2)?));
        for (spacing, full) in [(1.0, false), (1.0, true), (60.0, false), (60.0, true)] {
            cases.push(case(random_hmms::gaussian(states, 3, spacing, full)?));
        }
    }
    let (questions, judges): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let file = scratch.join("cases.json");
    std::fs::write(&file, serde_json::to_string(&questions)?)?;
    let answers = workspace::json_lines(workspace::peer_script("hmmlearn_answers.py").arg(file))?;
    ensure!(answers.len() == judges.len(), "hmmlearn answered {} cases", answers.len());
    let mut worst: f64 = 0.0;
    for (case, (judge, answers)) in judges.iter().zip(&answers).enumerate() {
        worst = worst.max(judge(answers).with_context(|| format!("case {case}"))?);
    }
    println!("hmmlearn: {} models agree, to {worst:.1e} at worst", judges.len());
    Ok(())
}

fn case<E>(model: StateHmm<E>) -> (Value, Judge)
where
    E: Described + Sampled + Estimable<Observation: Serialize> + 'static,
{
    let (mut question, rng) = (describe(&model), &mut generator(1));
    let data: Vec<_> = (0..SEQUENCES).map(|_| model.sample(LENGTH, rng).observations).collect();
    (question["observations"], question["length"]) = (json!(data.concat()), json!(LENGTH));
    let judge = move |theirs: &Value| {
        let mut ours = describe(&model.baum_welch_step(&data, &FitOptions::default())?.0);
        let paths: Vec<StateId> = serde_json::from_value(theirs["path"].clone())?;
        let (mut score, mut path_score, mut posteriors) = (0.0, 0.0, Vec::new());
        for (sequence, path) in data.iter().zip(paths.chunks(LENGTH)) {
            // Paths that take the same arcs in another order tie, and rounding picks among them.
            let best = model.viterbi(sequence)?;
            let [own, peer] = [&best.states, path].map(|path| model.joint_prob(sequence, path));
            ensure!((own?.ln() / peer?.ln() - 1.0).abs() < 1e-14, "the best paths differ");
            path_score += best.log_prob.ln();
            posteriors.extend(model.posteriors(sequence)?.rows().flatten().copied());
            score += model.score(sequence)?.ln();
        }
        (ours["score"], ours["path_score"]) = (json!(score), json!(path_score));
        ours["posteriors"] = json!(posteriors);
        compare(&ours, theirs)
    };
    (question, Box::new(judge))
}

fn compare(ours: &Value, theirs: &Value) -> Result<f64> {
    let (answers, mut worst) = (theirs.as_object().context("no answers")?, 0.0);
    for (name, theirs) in answers.iter().filter(|(name, _)| *name != "path") {
        let (found, expected) = (numbers(&ours[name]), numbers(theirs));
        ensure!(found.len() == expected.len(), "the sizes of {name} differ");
        // A covariance near 0 is a difference of larger numbers, and rounds as they do.
        let least = if name == "covariances" { 1.0 } else { 1e-100 };
        for (found, expected) in found.into_iter().zip(expected) {
            let error = (found - expected).abs() / expected.abs().max(least);
            ensure!(error <= TOLERANCE, "{name}: {found:e}, not {expected:e}");
            worst = error.max(worst);
        }
    }
    Ok(worst)
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => vec![value.as_f64().unwrap_or(f64::NAN)],
    }
}
