//! `hmm convert` and `hmm equiv`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use hmm_convert::{ConvertError, DEFAULT_BUDGET, DEFAULT_TOLERANCE, Form, Witness, difference};
use markov_core::hmm::Hmm;
use serde_json::json;

use super::model::{Destination, form_parser, load};
use crate::context::Context;
use crate::output::{self, Output};

#[derive(clap::Args)]
pub(super) struct Budget {
    /// Refuse a result with more arcs, or transitions and emissions, than this
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    max_arcs: usize,
}

impl Budget {
    pub(super) fn spend<T>(
        &self,
        convert: impl FnOnce(usize) -> Result<T, ConvertError>,
    ) -> Result<T> {
        convert(self.max_arcs).map_err(|error| match error {
            ConvertError::TooLarge { .. } => anyhow!("{error}; raise --max-arcs"),
            error => error.into(),
        })
    }
}

/// Rewrite a model in another form, keeping every string's probability
///
/// Leaving state emissions adds a start state. Going to state emissions splits each state that is
/// entered with different emissions, and merges paths that differ only in their start state, so
/// the best path may change.
#[derive(clap::Args)]
#[command(after_help = "Example:
  tagger-cli hmm convert fixtures/two-arcs.toml --to state-emissions -o states.toml")]
pub(super) struct Convert {
    /// A model file of any discrete form
    pub(super) model: PathBuf,
    /// The new form
    #[arg(long, value_name = "FORM", value_parser = form_parser())]
    to: Form,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    budget: Budget,
}

impl Convert {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let model = load(&self.model, context)?;
        let converted = self.budget.spend(|budget| model.convert(self.to, budget))?;
        if self.to == Form::StateEmissions && model.form() != self.to {
            let is_new = |name: &&str| model.states().id(name).is_none();
            if let Some(name) = converted.states().names().find(is_new) {
                tracing::warn!("states are split by how they are entered, as in {name:?}");
            }
            if model.start().len() > 1 {
                tracing::warn!("paths that differ only in their start merge; the best may change");
            }
        }
        self.destination.write_discrete(&converted, context)
    }
}

/// Decide whether two models give every string the same probability, or show a shortest that differs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tagger-cli hmm equiv fixtures/flies.toml fixtures/flies-verb.toml"
)]
pub(super) struct Equiv {
    /// A model file of any discrete form
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Overlook relative differences up to this
    #[arg(long, value_name = "R", default_value_t = DEFAULT_TOLERANCE)]
    tolerance: f64,
}

impl Equiv {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        ensure!((0.0..1.0).contains(&self.tolerance), "the tolerance must be from 0 to below 1");
        let witness =
            difference(&load(&self.a, context)?, &load(&self.b, context)?, self.tolerance)?;
        let mut out = Output::standard();
        match witness {
            _ if context.json => {
                let log_probs = witness.as_ref().map(|witness| witness.log_probs);
                let answer = json!({
                    "equivalent": witness.is_none(),
                    "witness": witness.map(|witness| witness.symbols),
                    "probs": log_probs.map(|both| both.map(|p| p.prob())),
                    "log_probs": log_probs.map(|both| both.map(|p| p.ln())),
                });
                output::write_json(&mut out, &answer)?;
            }
            None => writeln!(out, "equivalent")?,
            Some(Witness { symbols, log_probs }) => {
                writeln!(
                    out,
                    "not equivalent: they differ on {}",
                    output::printable(&symbols.join(" "))
                )?;
                let mut shown = log_probs.map(output::probability);
                if shown[0] == shown[1] {
                    shown = log_probs.map(|p| format!("{}  (ln {})", shown[0], p.ln()));
                }
                let rows = [&self.a, &self.b].into_iter().zip(shown);
                let rows = rows.map(|(path, prob)| [path.display().to_string(), prob]);
                out.write_all(output::table(rows).as_bytes())?;
            }
        }
        out.finish()
    }
}
