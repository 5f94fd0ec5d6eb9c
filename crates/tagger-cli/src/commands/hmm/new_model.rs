//! The model from which `hmm fit` starts when it is given none.

use anyhow::{Result, bail, ensure};
use hmm_convert::{DEFAULT_BUDGET, Form, Model};
use hmm_se::{Categorical, DMatrix, Gaussian, GaussianHmm, StateHmm, TransitionHmm, Transitions};
use markov_core::hmm::HmmError;
use markov_core::io::{Line, composed};
use markov_core::{Alphabet, StateId, SymbolId};

use super::model::form_parser;
use super::notation::Number;
use super::reader::Separator;
use super::sequences::Sequences;

const MAX_PARAMETERS: usize = 4 * DEFAULT_BUDGET;

#[derive(clap::Args)]
pub(super) struct NewModel {
    /// Start a new model with N states
    #[arg(long, value_name = "N", conflicts_with = "model")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    states: Option<u16>,
    /// Start a new model whose states are the labels; --states adds unnamed ones, up to N in all
    #[arg(long, conflicts_with_all = ["model", "letters"])]
    labelled: bool,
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
            None => Blank::Discrete(discrete(states, symbols, self.form)?),
        })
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
                let label =
                    word.rsplit_once('/').filter(|(_, state)| self.labelled && !state.is_empty());
                label.into_iter().for_each(|(_, state)| _ = states.intern(state));
                let symbol = label.map_or(word, |(symbol, _)| symbol);
                let is_missing = symbol.is_empty() || sequences.missing.as_deref() == Some(symbol);
                if !is_missing && symbols.len() < wanted {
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
    let is_decimal =
        |name: &str| name.contains('.') && name.split(',').all(|part| part.parse::<f64>().is_ok());
    if symbols.names().filter(|name| is_decimal(name)).count() > symbols.len() / 2 {
        tracing::warn!("each number is taken as a symbol; use --gaussian for measurements");
    }
    let (transitions, emissions) =
        (Transitions::uniform(states)?, Categorical::uniform(symbols.into(), emitters)?);
    Ok(if on_states {
        StateHmm::new(transitions, emissions)?.into()
    } else {
        Model::from(TransitionHmm::new(transitions, emissions)?).convert(form, usize::MAX)?
    })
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
