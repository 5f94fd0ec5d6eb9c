//! `info`: what a model file holds.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use hmm_tagger::{Column, Tagger};
use markov_core::handwritten::Source;
use markov_core::model_file::ModelReader;
use serde_json::{Map, Value};

use crate::context::Context;
use crate::output::{self, Output};

/// Show what any model file holds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tagger-cli info my.model")]
pub(crate) struct Args {
    /// A tagger, HMM, chain, n-gram model or classifier [default: the bundled English model]
    model: Option<PathBuf>,
}

/// Facts under their names, starting with `kind`.
type Description = Map<String, Value>;

/// Describes the files of its own kinds, and gives `None` for any other.
type Describer = fn(&Path, &Context) -> Result<Option<Description>>;

const DESCRIBERS: &[Describer] = &[
    describe,
    super::hmm::describe,
    super::chain::describe,
    super::ngram::describe,
    super::classify::describe,
];

impl Args {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let description = match &self.model {
            Some(path) => describe_any(path, context)?,
            None => describe_tagger(&Tagger::english(Column::Xpos)),
        };
        let mut out = Output::standard();
        write_description(&mut out, &description, context)?;
        out.finish()
    }
}

fn describe_any(path: &Path, context: &Context) -> Result<Description> {
    for describe in DESCRIBERS {
        if let Some(description) = describe(path, context)? {
            return Ok(description);
        }
    }
    bail!(
        "{}: holds a model of the unknown kind {:?}",
        path.display(),
        Source::open(path, context.encoding)?.kind()
    )
}

fn describe(path: &Path, _context: &Context) -> Result<Option<Description>> {
    let reader = ModelReader::recognizes(path).then(|| ModelReader::open(path)).transpose()?;
    let tagger = reader
        .filter(|reader| reader.kind() == Tagger::FORMAT.kind)
        .map(Tagger::read)
        .transpose()?;
    Ok(tagger.as_ref().map(describe_tagger))
}

fn describe_tagger(tagger: &Tagger) -> Description {
    let mut facts: Vec<(_, Value)> = vec![
        ("kind", Tagger::FORMAT.kind.into()),
        ("method", tagger.method().name().into()),
        ("column", tagger.column().name().into()),
        ("tag_count", tagger.tags().len().into()),
        ("tags", tagger.tags().names().collect()),
    ];
    facts.extend(tagger.facts().into_iter().map(|(name, size)| (name, size.into())));
    facts.extend(
        Some(tagger.rules()).filter(|rules| !rules.is_empty()).map(|rules| ("rules", rules.into())),
    );
    facts.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Writes JSON, or a table of the facts and then any `rules`, which need a line each.
pub(super) fn write_description(
    out: &mut impl Write,
    description: &Description,
    context: &Context,
) -> Result<()> {
    if context.json {
        return Ok(output::write_json(out, description)?);
    }
    let rows = description
        .iter()
        .filter(|(name, _)| *name != "rules")
        .map(|(name, value)| [name.replace('_', " "), plain(value)]);
    out.write_all(output::table(rows).as_bytes())?;
    if let Some(Value::Array(rules)) = description.get("rules") {
        write!(
            out,
            "\n{}",
            output::table((1..).zip(rules).map(|(number, rule)| [number.to_string(), plain(rule)]))
        )?;
    }
    Ok(())
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        Value::Number(number) if number.is_f64() => {
            output::number(number.as_f64().unwrap_or_default())
        }
        other => other.to_string(),
    }
}
