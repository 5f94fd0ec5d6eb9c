//! What the commands need of a model beside inference: its observations as words, and its file.

use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, bail};
use hmm_convert::Model;
use hmm_se::{Estimable, Sampled, StateHmm, StoredEmissions};
use markov_core::SymbolId;
use markov_core::hmm::{Discrete, Generative, Hmm, Observation, Trainable};

use super::reader::Separator;
use crate::context::Context;
use crate::output::write_model;

/// A model whose observations can be read and written as words.
pub(super) trait Notation: Trainable + Generative {
    /// Appends the observation that `word` spells, and says whether it spells one.
    fn read(&self, word: &str, observations: &mut Vec<Self::Observation>) -> bool;

    /// Deals with any other word.
    fn read_unlisted(&self, word: &str, observations: &mut Vec<Self::Observation>) -> Result<()>;

    fn spell(&self, observation: &[Self::Observation], text: &mut String);

    /// What parts its words.
    fn separator(&self) -> Separator;

    /// Saves it, or prints it for `-`.
    fn write(&self, path: &Path, context: &Context) -> Result<()>;
}

impl Notation for Model {
    #[inline(always)]
    fn read(&self, word: &str, observations: &mut Vec<SymbolId>) -> bool {
        self.symbols().listed(word).map(|symbol| observations.push(symbol)).is_some()
    }

    fn read_unlisted(&self, word: &str, observations: &mut Vec<SymbolId>) -> Result<()> {
        self.symbols().lookup(word).map(|symbol| observations.push(symbol)).map_err(Into::into)
    }

    fn spell(&self, observation: &[SymbolId], text: &mut String) {
        text.push_str(self.symbols().name(observation[0]));
    }

    fn separator(&self) -> Separator {
        Separator::between(self.symbols().names())
    }

    fn write(&self, path: &Path, context: &Context) -> Result<()> {
        match self {
            Self::Nondeterministic(model) => write_model(model, path, context),
            Self::StateEmissions(model) => write_model(model, path, context),
            Self::TransitionEmissions(model) => write_model(model, path, context),
        }
    }
}

/// Emissions of numbers, which any such family of the library is.
pub(super) trait Family: StoredEmissions<Observation: Number> + Estimable + Sampled {}

impl<E: StoredEmissions<Observation: Number> + Estimable + Sampled> Family for E {}

impl<E: Family> Notation for StateHmm<E> {
    fn read(&self, word: &str, observations: &mut Vec<E::Observation>) -> bool {
        let before = observations.len();
        let mut parts = word.split(',').map(Number::read);
        let parsed = parts.try_for_each(|number| number.map(|number| observations.push(number)));
        let is_whole = parsed.is_some() && observations.len() == before + self.dimension();
        observations.truncate(if is_whole { usize::MAX } else { before });
        is_whole
    }

    fn read_unlisted(&self, word: &str, _: &mut Vec<E::Observation>) -> Result<()> {
        match self.dimension() {
            1 => bail!("{word:?} is not a number such as {}", E::Observation::EXAMPLE),
            dimension => bail!("{word:?} is not {dimension} numbers joined by commas"),
        }
    }

    fn spell(&self, observation: &[E::Observation], text: &mut String) {
        for (index, number) in observation.iter().enumerate() {
            text.extend((index > 0).then_some(','));
            number.spell(text);
        }
    }

    fn separator(&self) -> Separator {
        Separator::Space
    }

    fn write(&self, path: &Path, context: &Context) -> Result<()> {
        write_model(self, path, context)
    }
}

/// A measurement or a count.
pub(super) trait Number: Observation + FromStr {
    const EXAMPLE: &str;

    fn read(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &Self| !number.is_missing())
    }

    fn spell(self, text: &mut String);
}

impl Number for f64 {
    const EXAMPLE: &str = "0.5";

    fn read(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &Self| number.is_finite())
    }

    fn spell(self, text: &mut String) {
        text.push_str(zmij::Buffer::new().format(self));
    }
}

impl Number for u32 {
    const EXAMPLE: &str = "3";

    fn spell(self, text: &mut String) {
        text.push_str(itoa::Buffer::new().format(self));
    }
}
