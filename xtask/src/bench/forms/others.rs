//! `hmm` commands beyond a given model over symbols: new models, and Gaussian emissions.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use hmm_convert::{Form, Model};
use hmm_nd::{FitOptions, Generative, Hmm, Stored, Trainable};
use hmm_se::{Categorical, StateHmm, Transitions};
use markov_core::hmm::Sequence;
use markov_core::{Alphabet, StateId, SymbolId, generator};

use super::{LENGTH, keep, time};
use crate::bench::{Bench, Size};
use crate::random_hmms;

/// From the Brown corpus, with its 437 tags and its whole vocabulary.
pub(super) fn new_models(bench: &Bench, size: Size) -> Result<()> {
    let whole = fs::read_to_string(bench.data("brown-train.txt"))?;
    let text: String =
        whole.split_inclusive('\n').step_by([usize::MAX, 10, 1][size as usize]).collect();
    let (input, out) =
        (format!("Brown, {} words", text.split_ascii_whitespace().count()), bench.scratch("out"));
    fs::write(bench.scratch("labelled"), &text)?;
    let read = || {
        let (mut states, mut symbols) = (Alphabet::<StateId>::new(), Alphabet::<SymbolId>::new());
        let lines = text.lines().map(|line| -> (Vec<_>, Vec<_>) {
            let pairs = line.split_ascii_whitespace().filter_map(|word| word.rsplit_once('/'));
            pairs.map(|(word, tag)| (symbols.intern(word), Some(states.intern(tag)))).unzip()
        });
        (Vec::from_iter(lines), states, symbols)
    };
    time(bench, ("fit, labelled", size, &input), "fit --labelled -i labelled -o out", || {
        let (lines, states, symbols) = read();
        let data = Vec::from_iter(lines.iter().map(|(words, pins)| Sequence::pinned(words, pins)));
        keep(
            Model::fit_labelled(Form::StateEmissions, states, symbols.into(), &data)?
                .model
                .save(&out),
        )
    })?;

    let (lines, _, symbols) = read();
    let data = Vec::from_iter(lines.into_iter().map(|line| line.0));
    super::write_lines(bench, "input", &data, &symbols)?;
    let options = FitOptions { max_iterations: 2, restarts: Some(1), ..FitOptions::default() };
    let arguments = "fit --states 12 --iterations 2 --restarts 1 -i input -o out";
    time(bench, ("fit 12 new states, twice 2 steps", size, &input), arguments, || {
        let transitions =
            Transitions::uniform((1..=12).map(|state| format!("s{state}")).collect())?;
        let blank = StateHmm::new(transitions, Categorical::uniform(symbols.clone().into(), 12)?)?;
        keep(blank.fit(&data, &options)?.model.save(&out))
    })
}

/// The library's times include reading the numbers, since that is most of the work.
pub(super) fn gaussian(bench: &Bench, size: Size, lines: usize) -> Result<()> {
    let (model, mut rng, mut text) =
        (random_hmms::gaussian(12, 6, 1.0, true)?, generator(2), String::new());
    model.save(bench.scratch("model"))?;
    for _ in 0..lines {
        let numbers = model.sample(LENGTH, &mut rng).observations;
        for (at, number) in numbers.iter().enumerate() {
            write!(
                text,
                "{number:.4}{}",
                if (at + 1) % model.dimension() == 0 { ' ' } else { ',' }
            )?;
        }
        text.push('\n');
    }
    fs::write(bench.scratch("input"), &text)?;
    let read = || -> Result<Vec<Vec<f64>>, _> {
        text.lines()
            .map(|line| line.trim_end().split([' ', ',']).map(str::parse).collect())
            .collect()
    };
    let (input, mut worker) = (format!("{lines} × {LENGTH} vectors"), model.worker());
    time(bench, ("score, Gaussian", size, &input), "score model -i input", || {
        worker.score_each(&read()?, |score| drop(keep(score)));
        Ok(())
    })?;
    let options = FitOptions { max_iterations: 2, ..FitOptions::default() };
    time(
        bench,
        ("fit, 2 steps, Gaussian", size, &input),
        "fit model -i input --iterations 2 -o out",
        || keep(model.fit(&read()?, &options)),
    )
}
