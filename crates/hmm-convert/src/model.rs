//! A model of any form.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use hmm_nd::Nondeterministic;
use hmm_se::{Categorical, StateHmm, TransitionHmm};
use markov_core::StateId;
use markov_core::handwritten::{Document, Row, Source, Stored, Syntax};
use markov_core::hmm::Hmm;
use markov_core::io::{FileError, Input};

use crate::{ConvertError, Split, arcs};

/// The number of probabilities in a converted model that is usually allowed.
pub const DEFAULT_BUDGET: usize = 10_000_000;

/// The ways to write a discrete hidden Markov model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Arcs (from, symbol, to, p).
    Nondeterministic,
    /// Transitions a(i,j), and emissions b(j,k).
    StateEmissions,
    /// Transitions a(i,j), and emissions b(i,j,k).
    TransitionEmissions,
}

impl Form {
    /// Every form.
    pub const ALL: [Self; 3] =
        [Self::Nondeterministic, Self::StateEmissions, Self::TransitionEmissions];

    /// The `kind` of its files.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Nondeterministic => Nondeterministic::FORMAT.kind,
            Self::StateEmissions => StateHmm::<Categorical>::FORMAT.kind,
            Self::TransitionEmissions => TransitionHmm::<Categorical>::FORMAT.kind,
        }
    }

    /// The form whose files have this `kind`.
    pub fn of_kind(kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|form| form.kind() == kind)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kind())
    }
}

/// A discrete hidden Markov model of any form, with all the traits that the forms have.
#[derive(Clone, Debug)]
pub enum Model {
    /// Arcs emit.
    Nondeterministic(Nondeterministic),
    /// States emit.
    StateEmissions(StateHmm<Categorical>),
    /// Transitions emit.
    TransitionEmissions(TransitionHmm<Categorical>),
}

/// Evaluates `$body` on whichever form `$model` holds.
macro_rules! any_form {
    ($model:expr, $form:ident => $body:expr) => {
        match $model {
            Model::Nondeterministic($form) => $body,
            Model::StateEmissions($form) => $body,
            Model::TransitionEmissions($form) => $body,
        }
    };
}
pub(crate) use any_form;

impl Model {
    /// Loads a TOML, JSON or binary file of any of the three kinds.
    ///
    /// # Errors
    ///
    /// The file cannot be read, or holds no valid model of these kinds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_source(Source::open(path, None)?)
    }

    /// Reads TOML or JSON from memory.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn parse(text: &str) -> Result<Self, FileError> {
        Self::from_source(Source::Text(Document::read(&mut Input::from_text("model", text))?))
    }

    /// Loads an opened file.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn from_source(source: Source) -> Result<Self, FileError> {
        match Form::of_kind(source.kind()) {
            Some(Form::Nondeterministic) => Stored::from_source(source).map(Self::Nondeterministic),
            Some(Form::StateEmissions) => Stored::from_source(source).map(Self::StateEmissions),
            Some(Form::TransitionEmissions) => {
                Stored::from_source(source).map(Self::TransitionEmissions)
            }
            None => {
                let (kind, [a, b, c]) = (source.kind(), Form::ALL);
                Err(source.error(format!("the kind {kind:?} is none of {a}, {b} and {c}")))
            }
        }
    }

    /// Saves as TOML or JSON if the extension says so, and otherwise in binary.
    ///
    /// # Errors
    ///
    /// The file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        any_form!(self, model => model.save(path))
    }

    /// The model as TOML or JSON.
    pub fn to_text(&self, syntax: Syntax) -> String {
        any_form!(self, model => model.to_text(syntax))
    }

    /// The form that the model is in.
    pub fn form(&self) -> Form {
        match self {
            Self::Nondeterministic(_) => Form::Nondeterministic,
            Self::StateEmissions(_) => Form::StateEmissions,
            Self::TransitionEmissions(_) => Form::TransitionEmissions,
        }
    }

    /// The start states and their probabilities.
    pub fn start(&self) -> Row<StateId> {
        let dense = match self {
            Self::Nondeterministic(model) => return model.start().to_vec(),
            Self::StateEmissions(model) => model.transitions().start(),
            Self::TransitionEmissions(model) => model.transitions().start(),
        };
        self.states().ids().zip(dense.iter().copied()).filter(|&(_, prob)| prob > 0.0).collect()
    }

    /// The model in another form, in which every string has the same probability.
    ///
    /// Leaving state emissions adds a start state. Going there may split states: see [`Split`].
    ///
    /// # Errors
    ///
    /// The result, or the arcs on the way to it, would hold more than `budget` probabilities; or
    /// the model may start in a state that emits nothing.
    pub fn convert(&self, form: Form, budget: usize) -> Result<Self, ConvertError> {
        if form == self.form() {
            return Ok(self.clone());
        }
        let arcs = self.to_arcs(budget)?;
        tracing::debug!(states = arcs.states().len(), arcs = arcs.arcs().len(), "in arc form");
        Ok(match form {
            Form::Nondeterministic => arcs.into_owned().into(),
            Form::StateEmissions => Split::new(&arcs, budget)?.model.into(),
            Form::TransitionEmissions => arcs::factor(&arcs, budget)?.into(),
        })
    }

    /// The model with arcs that emit, borrowed if it has them already.
    ///
    /// # Errors
    ///
    /// As for [`convert`](Self::convert).
    pub fn to_arcs(&self, budget: usize) -> Result<Cow<'_, Nondeterministic>, ConvertError> {
        match self {
            Self::Nondeterministic(model) => Ok(Cow::Borrowed(model)),
            _ => arcs::multiply_out(self, budget).map(Cow::Owned),
        }
    }
}

impl From<Nondeterministic> for Model {
    fn from(model: Nondeterministic) -> Self {
        Self::Nondeterministic(model)
    }
}

impl From<StateHmm<Categorical>> for Model {
    fn from(model: StateHmm<Categorical>) -> Self {
        Self::StateEmissions(model)
    }
}

impl From<TransitionHmm<Categorical>> for Model {
    fn from(model: TransitionHmm<Categorical>) -> Self {
        Self::TransitionEmissions(model)
    }
}
