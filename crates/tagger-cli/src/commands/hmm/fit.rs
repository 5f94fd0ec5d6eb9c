//! `hmm fit`: estimation from labelled, partly labelled or unlabelled sequences.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use hmm_convert::{DEFAULT_BUDGET, Form, Model};
use hmm_se::{Categorical, StateHmm, TransitionHmm, Transitions};
use markov_core::hmm::{FitOptions, Frozen, HmmError};
use markov_core::io::{Block, Line, after_last_newline, composed};
use markov_core::{Alphabet, StateId, SymbolId};
use serde_json::json;

use super::model::{Destination, entries, form_parser, with_model};
use super::notation::{Notation, Separator};
use super::sequences::{Batch, Sequences, at_line};
use crate::context::Context;

/// Estimate a model from sequences by Baum-Welch; a label SYMBOL/STATE pins a state
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tagger-cli hmm fit fixtures/two-states.toml --input sequences.txt -o better.toml
  echo x y x y x y | tagger-cli hmm fit --states 2
  echo the/D cat/N sat/V | tagger-cli hmm fit --labelled")]
pub(super) struct Args {
    /// The model to improve, whose zeros stay [default: a new one, by --states or --labelled]
    #[arg(required_unless_present_any = ["states", "labelled"])]
    model: Option<PathBuf>,
    #[command(flatten)]
    sequences: Sequences,
    #[command(flatten)]
    destination: Destination,
    /// Start a new model with N states
    #[arg(long, value_name = "N", conflicts_with = "model", value_parser = clap::value_parser!(u16).range(1..))]
    states: Option<u16>,
    /// Start a new model whose states are the labels; --states adds unnamed ones, up to N in all
    #[arg(long, conflicts_with_all = ["model", "letters"])]
    labelled: bool,
    /// The new model's form
    #[arg(long, conflicts_with = "model", value_parser = form_parser(), default_value = "state-emissions")]
    form: Form,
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
        match &self.model {
            Some(path) => with_model!(path, context, model => self.fit(&model, &lines, context)),
            None => self.fit(&self.uniform_model(&lines)?, &lines, context),
        }
    }

    fn fit(&self, model: &impl Notation, lines: &[Line], context: &Context) -> Result<()> {
        let mut data = Batch::new();
        data.read(&mut self.sequences.reader(model), lines.iter().copied())?;
        let [start, transitions, emissions] = [Part::Start, Part::Transitions, Part::Emissions]
            .map(|part| self.freeze.contains(&part));
        let options = FitOptions {
            max_iterations: self.iterations,
            tolerance: self.tolerance,
            restarts: self.restarts,
            seed: context.seed,
            pseudo_count: self.pseudo_count,
            frozen: Frozen { start, transitions, emissions },
        };
        let fit = model.fit(data.sequences(), &options).map_err(|error| match error {
            HmmError::InSequence { index, cause } => at_line(&lines[index], (*cause).into()),
            error => error.into(),
        })?;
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
        self.destination.write(&fit.model, &report, context)
    }

    /// The model in which all is equally likely, over the symbols and labels of `lines`.
    fn uniform_model(&self, lines: &[Line]) -> Result<Model> {
        let (mut states, symbols) = self.names(lines)?;
        let mut unnamed = (1..).map(|number| format!("s{number}"));
        while states.len() < self.states.map_or(0, usize::from) {
            states.intern(&unnamed.next().unwrap_or_default());
        }
        ensure!(!states.is_empty(), "no symbol has a label such as cat/N; use --states");
        let on_states = self.form == Form::StateEmissions;
        let emitters = if on_states { states.len() } else { states.len().pow(2) };
        ensure!(
            states.len().pow(2) + emitters.saturating_mul(symbols.len()) <= 4 * DEFAULT_BUDGET,
            "{} states and {} symbols make a model over the limit of {} probabilities",
            states.len(),
            symbols.len(),
            4 * DEFAULT_BUDGET
        );
        let (transitions, emissions) =
            (Transitions::uniform(states)?, Categorical::uniform(symbols.into(), emitters)?);
        Ok(if on_states {
            StateHmm::new(transitions, emissions)?.into()
        } else {
            Model::from(TransitionHmm::new(transitions, emissions)?)
                .convert(self.form, usize::MAX)?
        })
    }

    fn names(&self, lines: &[Line]) -> Result<(Alphabet<StateId>, Alphabet<SymbolId>)> {
        let (mut states, mut symbols) = (Alphabet::<StateId>::new(), Alphabet::<SymbolId>::new());
        let separator = if self.sequences.letters { Separator::Nothing } else { Separator::Space };
        for line in lines {
            for word in separator.words(&composed(line.text)) {
                let label =
                    word.rsplit_once('/').filter(|(_, state)| self.labelled && !state.is_empty());
                label.into_iter().for_each(|(_, state)| _ = states.intern(state));
                let symbol = label.map_or(word, |(symbol, _)| symbol);
                if !symbol.is_empty() && self.sequences.missing.as_deref() != Some(symbol) {
                    symbols.intern(symbol);
                }
            }
        }
        if !self.labelled && symbols.names().all(|name| name.contains('/')) && !symbols.is_empty() {
            bail!("every symbol has a slash; use --labelled if they are SYMBOL/STATE");
        }
        Ok((states, symbols))
    }
}
