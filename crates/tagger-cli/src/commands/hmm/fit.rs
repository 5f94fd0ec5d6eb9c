//! `hmm fit`: estimation from labelled, partly labelled or unlabelled sequences.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use markov_core::hmm::{Fit, FitOptions, Frozen, HmmError};
use markov_core::io::{Block, Line, after_last_newline};
use serde_json::json;

use super::model::{Destination, entries, with_model};
use super::new_model::{Blank, NewModel};
use super::notation::Notation;
use super::sequences::{Batch, Sequences, at_line};
use crate::context::Context;
use crate::progress;

/// Estimate a model from sequences by Baum-Welch; a label SYMBOL/STATE pins a state
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli hmm fit fixtures/two-states.toml --input sequences.txt -o better.toml
  echo x y x y x y | tagger-cli hmm fit --states 2
  echo the/D cat/N sat/V | tagger-cli hmm fit --labelled
  echo 0.1 0.3 5.2 4.9 0.2 5.4 | tagger-cli hmm fit --states 2 --gaussian diagonal")]
pub(super) struct Args {
    /// The model to improve, whose zeros stay [default: a new one, by --states or --labelled]
    #[arg(required_unless_present_any = ["states", "labelled"])]
    pub(super) model: Option<PathBuf>,
    #[command(flatten)]
    sequences: Sequences,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    new: NewModel,
    /// Take at most N steps from each starting point
    #[arg(long, value_name = "N", default_value_t = FitOptions::default().max_iterations)]
    iterations: usize,
    /// Stop when a step gains no more than this in log-likelihood for each symbol
    #[arg(long, value_name = "GAIN", default_value_t = FitOptions::default().tolerance)]
    tolerance: f64,
    /// Also try N random starting points [default: some, if states emit alike]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
    /// Add this to every count
    #[arg(long, value_name = "COUNT", default_value_t = 0.0)]
    pseudo_count: f64,
    /// Leave these parameters as they are
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    freeze: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Start,
    Transitions,
    Emissions,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let mut blocks = Vec::new();
        for input in self.sequences.inputs(context) {
            let (mut input, mut block) = (input?, Block::default());
            while input.next_block(&mut block, after_last_newline)? {
                blocks.push(std::mem::take(&mut block));
            }
        }
        let lines = blocks.iter().flat_map(Block::lines);
        let lines: Vec<_> = lines.filter(|line| !line.text.trim_ascii().is_empty()).collect();
        ensure!(!lines.is_empty(), HmmError::NoData);
        if self.options(context) == (FitOptions { seed: context.seed, ..FitOptions::default() })
            && let Some(fit) = self.new.count(&self.sequences, &lines)?
        {
            return self.finish(&fit, &lines, context);
        }
        match &self.model {
            Some(path) => with_model!(path, context, model => self.fit(&model, &lines, context)),
            None => match self.new.build(&self.sequences, &lines)? {
                Blank::Discrete(model) => self.fit(&model, &lines, context),
                Blank::Gaussian(model) => self.fit(&model, &lines, context),
            },
        }
    }

    fn options(&self, context: &Context) -> FitOptions {
        let [start, transitions, emissions] = [Part::Start, Part::Transitions, Part::Emissions]
            .map(|part| self.freeze.contains(&part));
        FitOptions {
            max_iterations: self.iterations,
            tolerance: self.tolerance,
            restarts: self.restarts,
            seed: context.seed,
            pseudo_count: self.pseudo_count,
            frozen: Frozen { start, transitions, emissions },
        }
    }

    fn fit(&self, model: &impl Notation, lines: &[Line], context: &Context) -> Result<()> {
        let (mut data, mut reader) = (Batch::new(), self.sequences.reader(model));
        reader.is_labelled = self.new.labelled;
        data.read(&mut reader, lines.iter().copied())?;
        let options = self.options(context);
        let bar = progress::steps("fitting", self.iterations as u64);
        let fit = model.fit_with_progress(data.sequences(), &options, move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        let fit = fit.map_err(|error| match error {
            HmmError::InSequence { index, cause } => at_line(&lines[index], (*cause).into()),
            error => error.into(),
        })?;
        self.finish(&fit, lines, context)
    }

    fn finish(&self, fit: &Fit<impl Notation>, lines: &[Line], context: &Context) -> Result<()> {
        let mut report = entries(json!({
            "sequences": lines.len(),
            "observations": fit.observations,
            "log_likelihood": fit.log_likelihood.ln(),
            "iterations": fit.history.len(),
            "converged": fit.converged,
            "restart": fit.restart,
            "parameters": fit.parameters,
            "aic": fit.aic(),
            "bic": fit.bic(),
        }));
        if context.json {
            report.insert("history".into(), fit.history.iter().map(|step| step.ln()).collect());
        }
        self.destination.write(&fit.model, context)?;
        self.destination.report(&report, context)
    }
}
