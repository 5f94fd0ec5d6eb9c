//! The files of models whose states each have parameters of their own.

use std::io::{self, Write};

use markov_core::handwritten::{Document, Draft, Stored};
use markov_core::io::FileError;
use markov_core::model_file::{Format, ModelReader, ModelWriter};
use markov_core::{Alphabet, StateId};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Emissions, ModelError, StateHmm, Transitions};

/// Emissions that can be kept in a file, which makes a [`StateHmm`] [`Stored`] as TOML, as JSON and
/// in binary. The states, the start and the transitions are read and written for it.
///
/// ```
/// use hmm_se::markov_core::handwritten::{Document, Draft};
/// use hmm_se::markov_core::io::FileError;
/// use hmm_se::markov_core::model_file::Format;
/// use hmm_se::{Alphabet, ModelError, StateHmm, StateId, Stored, StoredEmissions, Syntax};
///
/// struct Exponential(Vec<f64>);
/// # impl hmm_se::Emissions for Exponential {
/// #     type Observation = f64;
/// #     fn emitters(&self) -> usize { self.0.len() }
/// #     fn log_likelihoods(&self, wait: &[f64], out: &mut [f64]) {
/// #         out.iter_mut().zip(&self.0).for_each(|(out, rate)| *out = rate.ln() - rate * wait[0]);
/// #     }
/// # }
///
/// impl StoredEmissions for Exponential {
///     const FORMAT: Format = Format { kind: "exponential-emissions", version: 1 };
///     const KEYS: &[&str] = &["rates"];
///     type Parameters = f64;
///
///     fn parameters(&self) -> Vec<f64> {
///         self.0.clone()
///     }
///
///     fn from_parameters(rates: &[f64]) -> Result<Self, ModelError> {
///         match rates.iter().all(|&rate| rate > 0.0 && rate.is_finite()) {
///             true => Ok(Self(rates.to_vec())),
///             false => Err(ModelError::invalid("each rate", "must be positive")),
///         }
///     }
///
///     fn read_text(file: &Document, states: &Alphabet<StateId>) -> Result<Vec<f64>, FileError> {
///         file.require("rates")?.for_each_state(states)?.iter().map(|rate| rate.number()).collect()
///     }
///
///     fn write_text(state: &str, rate: f64, draft: &mut Draft) {
///         draft.set(&["rates", state], rate);
///     }
/// }
///
/// let model = StateHmm::<Exponential>::parse(
///     r#"kind = "exponential-emissions"
///     start = { busy = 1 }
///     transitions = { busy = { busy = 1 } }
///     rates = { busy = "1/4" }"#,
/// )?;
/// assert!(model.to_text(Syntax::Toml).contains("busy = 0.25"));
/// # Ok::<(), FileError>(())
/// ```
pub trait StoredEmissions: Emissions + Sized {
    /// The binary format, whose kind is also the `kind` of the text.
    const FORMAT: Format;
    /// The keys that the text may have beside those of the chain.
    const KEYS: &[&str];
    /// All that is kept for one state.
    type Parameters: Serialize + DeserializeOwned;

    /// The parameters of each state.
    fn parameters(&self) -> Vec<Self::Parameters>;

    /// Checks parameters, which may have come from any file.
    fn from_parameters(states: &[Self::Parameters]) -> Result<Self, ModelError>;

    /// Finds the parameters of each state in the text.
    fn read_text(
        document: &Document,
        states: &Alphabet<StateId>,
    ) -> Result<Vec<Self::Parameters>, FileError>;

    /// Adds one state's parameters to the text.
    fn write_text(state: &str, parameters: Self::Parameters, draft: &mut Draft);
}

impl<E: StoredEmissions> Stored for StateHmm<E> {
    const FORMAT: Format = E::FORMAT;

    fn from_document(document: &Document) -> Result<Self, FileError> {
        let chain = Transitions::from_document(document, E::FORMAT.kind, E::KEYS)?;
        let emissions = E::from_parameters(&E::read_text(document, chain.states())?);
        emissions
            .and_then(|emissions| Self::new(chain, emissions))
            .map_err(|error| document.error(error))
    }

    fn to_draft(&self) -> Draft {
        let mut draft = self.transitions.to_draft(E::FORMAT.kind);
        let states = self.transitions.states().names().zip(self.emissions.parameters());
        states.for_each(|(state, parameters)| E::write_text(state, parameters, &mut draft));
        draft
    }

    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let (chain, states): (_, Vec<_>) = (Transitions::read_sections(reader)?, reader.value()?);
        let model = E::from_parameters(&states).and_then(|emissions| Self::new(chain, emissions));
        model.map_err(|error| reader.invalid(error))
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        self.transitions.write_sections(writer)?;
        writer.value(&self.emissions.parameters())
    }
}
