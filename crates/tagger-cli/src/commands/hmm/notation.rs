//! How observations and pinned states are typed.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use hmm_convert::Model;
use hmm_se::GaussianHmm;
use markov_core::handwritten::{Stored, Syntax};
use markov_core::hmm::{Discrete, Emitter, Generative, Hmm, Observation, Sequence, Trainable};
use markov_core::io::{FileError, composed};
use markov_core::{StateId, SymbolId};

/// A model whose observations can be read and written as words.
pub(super) trait Notation: Trainable + Generative {
    /// Appends the observation that `word` spells, and says whether it spells one.
    fn read(&self, word: &str, observations: &mut Vec<Self::Observation>) -> bool;

    /// Deals with any other word.
    fn read_unlisted(&self, word: &str, observations: &mut Vec<Self::Observation>) -> Result<()>;

    fn spell(&self, observation: &[Self::Observation], text: &mut String);

    /// Whether some symbol holds a space, so that only tabs can part them.
    fn has_spaces(&self) -> bool;

    fn save(&self, path: &Path) -> Result<(), FileError>;

    fn to_text(&self, syntax: Syntax) -> String;
}

impl Notation for Model {
    #[inline]
    fn read(&self, word: &str, observations: &mut Vec<SymbolId>) -> bool {
        self.symbols().listed(word).map(|symbol| observations.push(symbol)).is_some()
    }

    fn read_unlisted(&self, word: &str, observations: &mut Vec<SymbolId>) -> Result<()> {
        self.symbols().lookup(word).map(|symbol| observations.push(symbol)).map_err(Into::into)
    }

    fn spell(&self, observation: &[SymbolId], text: &mut String) {
        text.push_str(self.symbols().name(observation[0]));
    }

    fn has_spaces(&self) -> bool {
        self.symbols().names().any(|name| name.contains(' '))
    }

    fn save(&self, path: &Path) -> Result<(), FileError> {
        self.save(path)
    }

    fn to_text(&self, syntax: Syntax) -> String {
        self.to_text(syntax)
    }
}

impl Notation for GaussianHmm {
    fn read(&self, word: &str, observations: &mut Vec<f64>) -> bool {
        let before = observations.len();
        let mut parts =
            word.split(',').map(|part| part.parse().ok().filter(|x: &f64| x.is_finite()));
        let parsed = parts.try_for_each(|number| number.map(|number| observations.push(number)));
        let is_whole = parsed.is_some() && observations.len() == before + self.dimension();
        observations.truncate(if is_whole { usize::MAX } else { before });
        is_whole
    }

    fn read_unlisted(&self, word: &str, _: &mut Vec<f64>) -> Result<()> {
        match self.dimension() {
            1 => bail!("{word:?} is not a number such as 0.5"),
            dimension => bail!("{word:?} is not {dimension} numbers joined by commas"),
        }
    }

    fn spell(&self, observation: &[f64], text: &mut String) {
        for (index, &number) in observation.iter().enumerate() {
            text.extend([if index > 0 { "," } else { "" }, zmij::Buffer::new().format(number)]);
        }
    }

    fn has_spaces(&self) -> bool {
        false
    }

    fn save(&self, path: &Path) -> Result<(), FileError> {
        Stored::save(self, path)
    }

    fn to_text(&self, syntax: Syntax) -> String {
        Stored::to_text(self, syntax)
    }
}

/// How a line is cut into words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    Space,
    Tab,
    Nothing,
}

impl Separator {
    /// The last place at which `text` can be cut without cutting a word.
    pub(super) fn last_break(self, text: &str) -> Option<usize> {
        text.bytes()
            .rposition(|byte| self.parts(byte) || (self == Self::Nothing && byte.is_ascii()))
    }

    #[inline]
    fn parts(self, byte: u8) -> bool {
        byte.is_ascii_whitespace() && (byte != b' ' || self != Self::Tab)
    }

    #[inline]
    pub(super) fn words(self, mut line: &str) -> impl Iterator<Item = &str> + Clone {
        let parts = move |byte| self.parts(byte);
        std::iter::from_fn(move || {
            line = &line[line.bytes().position(|byte| !parts(byte))?..];
            let length = match self {
                Self::Nothing => line.chars().next()?.len_utf8(),
                _ => line.bytes().position(parts).unwrap_or(line.len()),
            };
            line.split_at_checked(length).map(|(word, rest)| (line = rest, word).1)
        })
    }
}

/// Turns lines into sequences, in storage that it reuses.
pub(super) struct Reader<'a, M: Notation> {
    model: &'a M,
    pub(super) separator: Separator,
    missing: Option<&'a str>,
    pub(super) observations: Vec<M::Observation>,
    pub(super) pins: Vec<Option<StateId>>,
}

impl<'a, M: Notation> Reader<'a, M> {
    pub(super) fn new(model: &'a M, letters: bool, missing: Option<&'a str>) -> Self {
        let between = if model.has_spaces() { Separator::Tab } else { Separator::Space };
        let separator = if letters { Separator::Nothing } else { between };
        Self { model, separator, missing, observations: Vec::new(), pins: Vec::new() }
    }

    /// Reads a sequence. `SYMBOL/STATE` pins the state that emits the symbol, or that its arc enters.
    pub(super) fn read(&mut self, line: &str) -> Result<()> {
        self.observations.clear();
        self.pins.clear();
        let (line, mut misspelt) = (composed(line), None);
        for word in self.separator.words(&line) {
            if self.read_listed(word) {
                continue;
            }
            let mut splits = word.match_indices('/').map(|(at, _)| (&word[..at], &word[at + 1..]));
            let pin =
                splits.find_map(|(symbol, name)| Some((symbol, self.model.states().id(name)?)));
            if let Some((symbol, state)) = pin {
                self.read_pinned(symbol, state)?;
                continue;
            }
            let stray = word
                .rsplit_once('/')
                .map(|(_, name)| anyhow!("the model has no state {name:?}, in {word:?}"));
            match (self.model.read_unlisted(word, &mut self.observations), stray) {
                (Err(error), stray) => return Err(stray.unwrap_or(error)),
                (Ok(()), stray) => misspelt = misspelt.or(stray),
            }
        }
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

    #[inline]
    fn read_listed(&mut self, word: &str) -> bool {
        if self.missing == Some(word) {
            let gap = std::iter::repeat_n(M::Observation::MISSING, self.model.dimension());
            self.observations.extend(gap);
            return true;
        }
        self.model.read(word, &mut self.observations)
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
        self.observations.len() / self.model.dimension() + silent_states(self.model)
    }
}

/// How many states come before the one that goes with the first observation.
pub(super) fn silent_states(model: &impl Hmm) -> usize {
    usize::from(model.emitter() == Emitter::Arcs)
}
