//! Loading, saving and describing a model.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hmm_convert::{Form, Model};
use hmm_se::StateHmm;
use markov_core::handwritten::Source;
use markov_core::hmm::{Discrete, Hmm};
use serde_json::{Map, Value, json};

use super::notation::{Family, Notation};
use crate::commands::info::write_description;
use crate::context::Context;
use crate::output::Output;
use crate::standard::{STANDARD, is_standard};

/// Evaluates `$body` on the model in `$source` if it emits numbers, and otherwise `$other`.
/// A family of emissions gets all the commands by being named in the first rule.
macro_rules! with_family {
    ($source:ident, $model:ident => $body:expr, else $other:expr) => {
        $crate::commands::hmm::model::with_family!($source, $model => $body, else $other, Gaussian)
    };
    ($source:ident, $model:ident => $body:expr, else $other:expr, $($family:ident),+) => {
        $(if $source.kind() == <hmm_se::$family as hmm_se::StoredEmissions>::FORMAT.kind {
            let $model: hmm_se::StateHmm<hmm_se::$family> = hmm_se::Stored::from_source($source)?;
            $body
        } else)+ {
            $other
        }
    };
}

/// Evaluates `$body` on the model in a file, whatever it emits.
macro_rules! with_model {
    ($path:expr, $context:expr, $model:ident => $body:expr) => {{
        let source = $context.open_model($path)?;
        $crate::commands::hmm::model::with_family!(source, $model => $body, else {
            let $model = hmm_convert::Model::from_source(source)?;
            $body
        })
    }};
}
pub(super) use {with_family, with_model};

/// Loads a model that emits symbols.
pub(super) fn load(path: &Path, context: &Context) -> Result<Model> {
    Ok(Model::from_source(context.open_model(path)?)?)
}

/// A form, by the `kind` of its files.
pub(super) fn form_parser() -> impl clap::builder::TypedValueParser<Value = Form> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(Form::ALL.map(Form::kind))
        .try_map(|kind| Form::of_kind(&kind).ok_or(kind))
}

#[derive(clap::Args)]
pub(super) struct Destination {
    /// Save the model as .toml, .json, or under any other name in binary [default: print it]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Destination {
    /// Saves the model, or else prints it.
    pub(super) fn write(&self, model: &impl Notation, context: &Context) -> Result<()> {
        model.write(self.file().unwrap_or(STANDARD.as_ref()), context)
    }

    /// Prints a report on standard output, or on standard error if the model has gone there.
    pub(super) fn report(&self, report: &Map<String, Value>, context: &Context) -> Result<()> {
        if self.file().is_none() {
            return write_description(&mut std::io::stderr(), report, context);
        }
        let mut out = Output::standard();
        write_description(&mut out, report, context)?;
        out.finish()
    }

    /// Like [`write`](Self::write); under `--json`, a model that is saved is also described.
    pub(super) fn write_discrete(&self, model: &Model, context: &Context) -> Result<()> {
        self.write(model, context)?;
        if context.json && self.file().is_some() {
            self.report(&summary(model), context)?;
        }
        Ok(())
    }

    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| !is_standard(path))
    }
}

/// What a file holds, if it is a hidden Markov model.
pub(in crate::commands) fn describe(
    path: &Path,
    context: &Context,
) -> Result<Option<Map<String, Value>>> {
    let Ok(source) = Source::open(path, context.encoding) else { return Ok(None) };
    Ok(with_family!(source, model => Some(family_summary(&model)), else {
        let model = Form::of_kind(source.kind()).map(|_| Model::from_source(source));
        model.transpose()?.as_ref().map(summary)
    }))
}

fn family_summary<E: Family>(model: &StateHmm<E>) -> Map<String, Value> {
    entries(json!({
        "kind": E::FORMAT.kind,
        "states": model.states().len(),
        "dimension": model.dimension(),
        "transitions": possible(model.transitions()),
    }))
}

/// Fitting may leave transitions of probability 0, which only the binary format keeps.
fn possible(transitions: &hmm_se::Transitions) -> usize {
    transitions.arcs().filter(|&(_, _, prob)| prob > 0.0).count()
}

fn summary(model: &Model) -> Map<String, Value> {
    let (name, count) = match model {
        Model::Nondeterministic(model) => {
            ("arcs", model.arcs().iter().filter(|arc| arc.prob > 0.0).count())
        }
        Model::StateEmissions(model) => ("transitions", possible(model.transitions())),
        Model::TransitionEmissions(model) => ("transitions", possible(model.transitions())),
    };
    let mut summary = entries(json!({
        "kind": model.form().kind(),
        "states": model.states().len(),
        "symbols": model.symbols().len(),
        name: count,
    }));
    if let Model::Nondeterministic(model) = model {
        summary.insert("deterministic".into(), model.check_deterministic().is_ok().into());
    }
    summary
}

pub(super) fn entries(object: Value) -> Map<String, Value> {
    if let Value::Object(entries) = object { entries } else { Map::new() }
}
