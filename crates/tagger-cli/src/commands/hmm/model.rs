//! Loading, saving and describing a model.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hmm_convert::{Form, Model};
use hmm_se::GaussianHmm;
use markov_core::handwritten::{Source, Stored, Syntax};
use markov_core::hmm::{Discrete, Hmm};
use serde_json::{Map, Value, json};

use super::notation::Notation;
use crate::commands::info::write_description;
use crate::context::Context;
use crate::output::Output;

/// A model that emits symbols or numbers.
pub(super) enum AnyModel {
    Discrete(Model),
    Gaussian(GaussianHmm),
}

/// Evaluates `$body` on the model in a file, whatever it emits.
macro_rules! with_model {
    ($path:expr, $context:expr, $model:ident => $body:expr) => {
        match $crate::commands::hmm::model::load_any($path, $context)? {
            $crate::commands::hmm::model::AnyModel::Discrete($model) => $body,
            $crate::commands::hmm::model::AnyModel::Gaussian($model) => $body,
        }
    };
}
pub(super) use with_model;

pub(super) fn load_any(path: &Path, context: &Context) -> Result<AnyModel> {
    from_source(Source::open(path, context.encoding)?)
}

fn from_source(source: Source) -> Result<AnyModel> {
    Ok(if source.kind() == GaussianHmm::FORMAT.kind {
        AnyModel::Gaussian(Stored::from_source(source)?)
    } else {
        AnyModel::Discrete(Model::from_source(source)?)
    })
}

/// Loads a model that emits symbols.
pub(super) fn load(path: &Path, context: &Context) -> Result<Model> {
    Ok(Model::from_source(Source::open(path, context.encoding)?)?)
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
        if let Some(path) = self.file() {
            return Ok(model.save(path)?);
        }
        let mut out = Output::standard();
        let syntax = if context.json { Syntax::Json } else { Syntax::Toml };
        out.write_all(model.to_text(syntax).as_bytes())?;
        out.finish()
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
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }
}

/// What a file holds, if it is a hidden Markov model.
pub(in crate::commands) fn describe(
    path: &Path,
    context: &Context,
) -> Result<Option<Map<String, Value>>> {
    let is_hmm = |kind: &str| Form::of_kind(kind).is_some() || kind == GaussianHmm::FORMAT.kind;
    let source = Source::open(path, context.encoding).ok().filter(|source| is_hmm(source.kind()));
    Ok(source.map(from_source).transpose()?.map(|model| match model {
        AnyModel::Discrete(model) => summary(&model),
        AnyModel::Gaussian(model) => entries(json!({
            "kind": GaussianHmm::FORMAT.kind,
            "states": model.states().len(),
            "dimension": model.dimension(),
            "transitions": model.transitions().arcs().count(),
        })),
    }))
}

fn summary(model: &Model) -> Map<String, Value> {
    let (name, count) = match model {
        Model::Nondeterministic(model) => ("arcs", model.arcs().len()),
        Model::StateEmissions(model) => ("transitions", model.transitions().arcs().count()),
        Model::TransitionEmissions(model) => ("transitions", model.transitions().arcs().count()),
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
