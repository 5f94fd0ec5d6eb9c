//! How observations and pinned states are typed.

use anyhow::{Error, Result, anyhow, ensure};
use markov_core::StateId;
use markov_core::hmm::{Observation, Sequence};
use markov_core::io::composed;
use markov_core::io::words::{is_space, split_words};

use super::notation::Notation;

/// How a line is cut into words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Space,
    Tab,
    Nothing,
}

impl Separator {
    /// Where a name holds a space, only tabs can part the names.
    pub(super) fn between<'a>(mut names: impl Iterator<Item = &'a str>) -> Self {
        if names.any(|name| name.contains(' ')) { Self::Tab } else { Self::Space }
    }

    /// The last place at which `text` can be cut without cutting a word.
    pub(super) fn last_break(self, text: &str) -> Option<usize> {
        text.bytes()
            .rposition(|byte| self.parts(byte) || (self == Self::Nothing && byte.is_ascii()))
    }

    #[inline]
    fn parts(self, byte: u8) -> bool {
        is_space(byte) && (byte != b' ' || self != Self::Tab)
    }

    #[inline]
    pub(super) fn words<'a>(self, line: &'a str, each: impl FnMut(&'a str)) {
        let parts = |letter| u8::try_from(letter).is_ok_and(|byte| self.parts(byte));
        match self {
            Self::Space => split_words(line.into(), each),
            Self::Tab => line.split(parts).filter(|word| !word.is_empty()).for_each(each),
            Self::Nothing => line.matches(|letter| !parts(letter)).for_each(each),
        }
    }

    /// The same, giving the first error.
    #[inline]
    pub(super) fn try_words(
        self,
        line: &str,
        mut each: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let mut status = Ok(());
        self.words(
            line,
            #[inline(always)]
            |word| {
                if status.is_ok()
                    && let Err(error) = each(word)
                {
                    status = Err(error);
                }
            },
        );
        status
    }
}

/// A word's symbol and state, cut at its last slash.
pub(super) fn label(word: &str) -> Option<(&str, &str)> {
    word.rsplit_once('/').filter(|(_, state)| !state.is_empty())
}

/// Turns lines into sequences, in storage that it reuses.
pub(super) struct Reader<'a, M: Notation> {
    model: &'a M,
    pub(super) separator: Separator,
    missing: Option<&'a str>,
    /// Whether a [`label`] is a pin even in a word that is a symbol as a whole.
    pub(super) is_labelled: bool,
    pub(super) observations: Vec<M::Observation>,
    pub(super) pins: Vec<Option<StateId>>,
}

impl<'a, M: Notation> Reader<'a, M> {
    pub(super) fn new(model: &'a M, letters: bool, missing: Option<&'a str>) -> Self {
        let separator = if letters { Separator::Nothing } else { model.separator() };
        let (observations, pins) = (Vec::new(), Vec::new());
        Self { model, separator, missing, is_labelled: false, observations, pins }
    }

    /// Reads a sequence. `SYMBOL/STATE` pins the state that emits the symbol, or that its arc enters.
    pub(super) fn read(&mut self, line: &str) -> Result<()> {
        self.observations.clear();
        self.pins.clear();
        let mut misspelt = None;
        self.separator.try_words(
            &composed(line),
            #[inline(always)]
            |word| match !(self.is_labelled && self.has_label(word)) && self.read_listed(word) {
                true => Ok(()),
                false => self.read_other(word, &mut misspelt),
            },
        )?;
        if self.pins.is_empty() {
            return Ok(());
        }
        self.pins.resize(self.columns(), None);
        // Among pins, a slash in an unknown word is far more likely one more of them.
        misspelt.map_or(Ok(()), Err)
    }

    pub(super) fn sequence(&self) -> Sequence<'_, M::Observation> {
        Sequence::pinned(&self.observations, &self.pins)
    }

    fn has_label(&self, word: &str) -> bool {
        self.missing != Some(word) && label(word).is_some()
    }

    #[inline(always)]
    fn read_listed(&mut self, word: &str) -> bool {
        if self.missing == Some(word) {
            let gap = std::iter::repeat_n(M::Observation::MISSING, self.model.dimension());
            self.observations.extend(gap);
            return true;
        }
        self.model.read(word, &mut self.observations)
    }

    /// Reads a pin or an unlisted symbol, and notes the first that may be a `misspelt` pin.
    #[inline(never)]
    fn read_other(&mut self, word: &str, misspelt: &mut Option<Error>) -> Result<()> {
        let mut splits = word.match_indices('/').map(|(at, _)| (&word[..at], &word[at + 1..]));
        let pin = splits.find_map(|(symbol, name)| Some((symbol, self.model.states().id(name)?)));
        if let Some((symbol, state)) = pin {
            return self.read_pinned(symbol, state);
        }
        let stray = word
            .rsplit_once('/')
            .map(|(_, name)| anyhow!("the model has no state {name:?}, in {word:?}"));
        match self.model.read_unlisted(word, &mut self.observations) {
            Err(error) => return Err(stray.unwrap_or(error)),
            Ok(()) => *misspelt = misspelt.take().or(stray),
        }
        Ok(())
    }

    fn read_pinned(&mut self, symbol: &str, state: StateId) -> Result<()> {
        if symbol.is_empty() {
            let is_start =
                self.columns() == 1 && self.observations.is_empty() && self.pins.is_empty();
            ensure!(
                is_start,
                "a /STATE with no symbol must come first, in a model whose arcs emit"
            );
        } else if !self.read_listed(symbol) {
            self.model.read_unlisted(symbol, &mut self.observations)?;
        }
        self.pins.resize(self.columns() - 1, None);
        self.pins.push(Some(state));
        Ok(())
    }

    /// The number of states that the observations so far pass through.
    fn columns(&self) -> usize {
        self.observations.len() / self.model.dimension() + self.model.emitter().silent_states()
    }
}
