//! The model from which `hmm fit` starts when it is given none.

use anyhow::{Result, anyhow, bail, ensure};
use hmm_convert::{DEFAULT_BUDGET, Form, Model};
use hmm_se::{Categorical, DMatrix, Gaussian, GaussianHmm, StateHmm, TransitionHmm, Transitions};
use markov_core::hmm::{Fit, HmmError, Sequence};
use markov_core::io::{Line, composed};
use markov_core::{Alphabet, StateId, SymbolId};

use super::model::form_parser;
use super::notation::Number;
use super::reader::{Separator, label};
use super::sequences::Sequences;

const MAX_PARAMETERS: usize = 4 * DEFAULT_BUDGET;

const COUNTING: &str = "plain counting takes far fewer, and needs a label on every symbol, no option \
                        of Baum-Welch and, where arcs emit, a /STATE at the start of each line";

#[derive(clap::Args)]
pub(super) struct NewModel {
    /// Start a new model with N states
    #[arg(long, value_name = "N", conflicts_with = "model")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    states: Option<u16>,
    /// Start a new model whose states are the labels; --states adds unnamed ones, up to N in all
    #[arg(long, conflicts_with_all = ["model", "letters"])]
    pub(super) labelled: bool,
    /// The new model's form
    #[arg(long, conflicts_with = "model", value_parser = form_parser())]
    #[arg(default_value = "state-emissions")]
    form: Form,
    /// The new model's states emit numbers, or vectors such as 0.5,-1.2
    #[arg(long, value_name = "COVARIANCE", conflicts_with_all = ["model", "letters", "form"])]
    gaussian: Option<Covariance>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Covariance {
    Diagonal,
    Full,
}

pub(super) enum Blank {
    Discrete(Model),
    Gaussian(GaussianHmm),
}

impl NewModel {
    /// A model whose states are all alike, over the observations and labels of `lines`.
    pub(super) fn build(&self, sequences: &Sequences, lines: &[Line]) -> Result<Blank> {
        let (mut states, symbols) = self.names(sequences, lines);
        ensure!(!symbols.is_empty(), HmmError::NoData);
        if !self.labelled && symbols.names().all(|name| name.contains('/')) {
            bail!("every symbol has a slash; use --labelled if they are SYMBOL/STATE");
        }
        let mut unnamed = (1..).map(|number| format!("s{number}"));
        while states.len() < self.states.map_or(0, usize::from) {
            states.intern(&unnamed.next().unwrap_or_default());
        }
        ensure!(!states.is_empty(), "no symbol has a label such as cat/N; use --states");
        Ok(match self.gaussian {
            Some(covariance) => {
                Blank::Gaussian(gaussian(states, symbols.name(SymbolId(0)), covariance)?)
            }
            None => Blank::Discrete(discrete(states, symbols, self.form).map_err(|error| {
                match self.labelled {
                    true => anyhow!("{error}; {COUNTING}"),
                    false => error,
                }
            })?),
        })
    }

    /// The relative frequencies, if `lines` label every symbol and leave nothing else to find.
    pub(super) fn count(
        &self,
        sequences: &Sequences,
        lines: &[Line],
    ) -> Result<Option<Fit<Model>>> {
        if !self.labelled || self.gaussian.is_some() || self.states.is_some() {
            return Ok(None);
        }
        let (mut states, mut symbols) = (Alphabet::<StateId>::new(), Alphabet::<SymbolId>::new());
        let (mut observations, mut pins, mut bounds) = (Vec::new(), Vec::new(), vec![(0, 0)]);
        let (silent, mut is_whole) = (self.form != Form::StateEmissions, true);
        for line in lines {
            let first = pins.len();
            pins.extend(silent.then_some(None));
            Separator::Space.words(&composed(line.text), |word| {
                match self.split(sequences, word) {
                    ("", Some(state)) if pins[first..] == [None] => {
                        pins[first] = Some(states.intern(state))
                    }
                    (symbol, Some(state)) if !sequences.is_missing(symbol) => {
                        observations.push(symbols.intern(symbol));
                        pins.push(Some(states.intern(state)));
                    }
                    _ => is_whole = false,
                }
            });
            if !is_whole || pins.get(first) == Some(&None) {
                return Ok(None);
            }
            bounds.push((observations.len(), pins.len()));
        }
        let data = bounds.windows(2).map(|ends| {
            Sequence::pinned(&observations[ends[0].0..ends[1].0], &pins[ends[0].1..ends[1].1])
        });
        warn_of_numbers(&symbols);
        Ok(Some(Model::fit_labelled(self.form, states, symbols.into(), &Vec::from_iter(data))?))
    }

    /// A word's symbol, and its label if it has one.
    fn split<'w>(&self, sequences: &Sequences, word: &'w str) -> (&'w str, Option<&'w str>) {
        let label = label(word).filter(|_| self.labelled && !sequences.is_missing(word));
        label.map_or((word, None), |(symbol, state)| (symbol, Some(state)))
    }

    fn names(
        &self,
        sequences: &Sequences,
        lines: &[Line],
    ) -> (Alphabet<StateId>, Alphabet<SymbolId>) {
        let (mut states, mut symbols) = (Alphabet::<StateId>::new(), Alphabet::<SymbolId>::new());
        let separator = if sequences.letters { Separator::Nothing } else { Separator::Space };
        // One vector is enough to go by.
        let wanted = if self.gaussian.is_some() { 1 } else { usize::MAX };
        for line in lines {
            separator.words(&composed(line.text), |word| {
                let (symbol, label) = self.split(sequences, word);
                label.into_iter().for_each(|state| _ = states.intern(state));
                if !sequences.is_missing(symbol) && symbols.len() < wanted {
                    symbols.intern(symbol);
                }
            });
        }
        (states, symbols)
    }
}

fn discrete(states: Alphabet<StateId>, symbols: Alphabet<SymbolId>, form: Form) -> Result<Model> {
    let on_states = form == Form::StateEmissions;
    let emitters = if on_states { states.len() } else { states.len().pow(2) };
    check_size(states.len(), emitters.saturating_mul(symbols.len()))?;
    warn_of_numbers(&symbols);
    let (transitions, emissions) =
        (Transitions::uniform(states)?, Categorical::uniform(symbols.into(), emitters)?);
    Ok(if on_states {
        StateHmm::new(transitions, emissions)?.into()
    } else {
        Model::from(TransitionHmm::new(transitions, emissions)?).convert(form, usize::MAX)?
    })
}

fn warn_of_numbers(symbols: &Alphabet<SymbolId>) {
    let is_decimal =
        |name: &str| name.contains('.') && name.split(',').all(|part| part.parse::<f64>().is_ok());
    if symbols.names().filter(|name| is_decimal(name)).count() > symbols.len() / 2 {
        tracing::warn!("each number is taken as a symbol; use --gaussian for measurements");
    }
}

/// Every state starts at the first observation. Any fault in that is reported when it is read.
fn gaussian(states: Alphabet<StateId>, first: &str, covariance: Covariance) -> Result<GaussianHmm> {
    let number = |part| f64::read(part).unwrap_or(0.0);
    let mean: Vec<_> = first.split(',').map(number).collect();
    let (count, size) = (states.len(), mean.len());
    let spread = if covariance == Covariance::Full { size.saturating_pow(2) } else { size };
    check_size(count, count.saturating_mul(spread))?;
    let means = DMatrix::from_fn(count, size, |_, column| mean[column]);
    let emissions = match covariance {
        Covariance::Diagonal => Gaussian::diagonal(&means, &DMatrix::repeat(count, size, 1.0)),
        Covariance::Full => Gaussian::full(&means, &vec![DMatrix::identity(size, size); count]),
    };
    Ok(GaussianHmm::new(Transitions::uniform(states)?, emissions?)?)
}

fn check_size(states: usize, emissions: usize) -> Result<()> {
    ensure!(
        states.saturating_pow(2).saturating_add(emissions) <= MAX_PARAMETERS,
        "{states} states and their emissions are over the limit of {MAX_PARAMETERS} parameters"
    );
    Ok(())
}
