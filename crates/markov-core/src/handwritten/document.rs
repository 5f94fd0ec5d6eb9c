//! A whole file: its kind, its settings, and the numbering of its states and symbols.

use super::field::Field;
use super::spelling::{hint, is_near, is_slip};
use super::symbols::folded;
use super::tree::{self, Fault, Node};
use super::{MAX_TEXT_BYTES, Symbols, too_large};
use crate::io::{Block, Cause, FileError, Input};
use crate::{Alphabet, Normalization, StateId};

/// The keys that every kind has.
const COMMON_KEYS: [&str; 3] = ["kind", "normalize", "states"];

/// Names are compared in pairs only up to this many pairs; nobody types a model so large.
const MAX_SPELLING_PAIRS: usize = 1 << 18;

/// A parsed TOML or JSON model file. Every error is a [`FileError`] with the line and the culprit.
pub struct Document {
    name: String,
    text: String,
    pub(super) root: Node,
    kind: String,
    pub(super) normalization: Normalization,
}

/// A name, and the place where a file mentions it.
#[derive(Clone, Copy, Debug)]
pub struct Mention<'a> {
    pub(super) at: usize,
    pub(super) name: &'a str,
}

impl Document {
    /// The keys that [`symbols`](Self::symbols) reads, for [`expect`](Self::expect).
    #[doc(hidden)]
    pub const SYMBOL_KEYS: [&'static str; 3] = ["symbols", "unknown", "lowercase"];

    /// Reads JSON if the text opens with a brace, and TOML otherwise.
    pub fn read(input: &mut Input) -> Result<Self, FileError> {
        let mut block = Block::default();
        let over_limit = |text: &str, _| (text.len() > MAX_TEXT_BYTES).then_some(text.len());
        input.next_block(&mut block, over_limit).map_err(|error| match error.line() {
            Some(line) if error.io_error().is_none() => {
                let cause = format!("not a model file, as binary or as text: {}", error.reason());
                FileError::at(error.name(), line, cause)
            }
            _ => error,
        })?;
        let (name, text) = (input.name().to_owned(), block.text);
        if text.len() > MAX_TEXT_BYTES {
            return Err(input.error(too_large()));
        }
        let root = tree::parse(&text).map_err(|Fault(line, cause)| {
            let cause = if text.contains("kind") { cause } else { "not a model file".into() };
            FileError::at(&name, line, cause)
        })?;
        let (kind, normalization) = Default::default();
        let mut document = Self { name, text, root, kind, normalization };
        document.kind = document.require("kind")?.text()?.trim().to_lowercase().replace('_', "-");
        if document.flag("normalize")? {
            document.normalization = Normalization::Weights;
        }
        Ok(document)
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of model in the file.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Whether the rows are probabilities or, under `normalize = true`, weights.
    pub fn normalization(&self) -> Normalization {
        self.normalization
    }

    /// Checks the kind, and that there are no keys but `keys`, `kind`, `normalize` and `states`.
    pub fn expect(&self, kind: &str, keys: &[&str]) -> Result<(), FileError> {
        if self.kind != kind {
            return Err(self.require("kind")?.error(format!("is {:?}, not {kind:?}", self.kind)));
        }
        self.top().expect_keys(&[&COMMON_KEYS, keys].concat())
    }

    /// The value under a top-level key, if there is one.
    pub fn get(&self, key: &str) -> Option<Field<'_>> {
        self.top().get(key)
    }

    /// The value under a top-level key that must be there.
    pub fn require(&self, key: &str) -> Result<Field<'_>, FileError> {
        self.top().require(key)
    }

    /// An error of the file as a whole.
    pub fn error(&self, cause: impl Into<Cause>) -> FileError {
        FileError::new(&self.name, cause)
    }

    /// Numbers the states as the list `states` does, or else in the order of first mention.
    /// `mentions` may come in any order.
    pub fn states<'a>(
        &self,
        mentions: impl IntoIterator<Item = Mention<'a>>,
    ) -> Result<Alphabet<StateId>, FileError> {
        self.alphabet("states", mentions, false)
    }

    /// Numbers the symbols likewise, and applies `unknown` and `lowercase`.
    pub fn symbols<'a>(
        &self,
        mentions: impl IntoIterator<Item = Mention<'a>>,
    ) -> Result<Symbols, FileError> {
        let lowercase = self.flag("lowercase")?;
        let symbols = Symbols::from(self.alphabet("symbols", mentions, lowercase)?);
        let symbols = symbols.with_lowercase(lowercase);
        let unknown = self.get("unknown").map(|field| field.symbol(&symbols)).transpose()?;
        Ok(symbols.with_unknown(unknown))
    }

    /// For kinds in which one mention as a target makes a state: refuses a state with no way out
    /// whose name looks like a slip, since it would silently end sequences. Listing it under
    /// `states` says that it is meant.
    #[doc(hidden)]
    pub fn check_ends<'a>(
        &self,
        states: &Alphabet<StateId>,
        targets: impl IntoIterator<Item = Mention<'a>>,
        is_end: impl Fn(StateId) -> bool,
    ) -> Result<(), FileError> {
        if self.get("states").is_some() {
            return Ok(());
        }
        let (mut is_entered, mut ends) = (vec![false; states.len()], Vec::new());
        for target in targets {
            let Some(state) = states.id(target.name) else { continue };
            let is_first = !std::mem::replace(&mut is_entered[state.index()], true);
            ends.extend((is_first && is_end(state)).then_some(target));
        }
        match self.get("start") {
            Some(start) => start.keys(1).filter_map(|key| states.id(key.name)).for_each(|state| {
                is_entered[state.index()] = true;
            }),
            None => is_entered.fill(true),
        }
        for end in ends.iter().take(MAX_SPELLING_PAIRS / states.len().max(1)) {
            // A way in that leads nowhere and a way out that nothing reaches belong together.
            let is_meant = |state: StateId, name| {
                is_slip(end.name, name, states.names())
                    || (!is_entered[state.index()] && is_near(end.name, name))
            };
            let meant =
                states.iter().find(|&(state, name)| !is_end(state) && is_meant(state, name));
            if let Some((_, meant)) = meant {
                let cause = format!(
                    "nothing leaves the state {:?}: write {meant:?} if that is meant, or else list \
                     all states under `states`",
                    end.name
                );
                return Err(self.error_at(end.at, cause));
            }
        }
        let unreached = states.iter().find(|&(state, _)| !is_entered[state.index()]);
        if let (Some(end), Some((_, unreached))) = (ends.first(), unreached) {
            let cause = format!(
                "nothing leaves the state {:?} and nothing enters {unreached:?}; if both are \
                 meant, list all states under `states`",
                end.name
            );
            tracing::warn!("{}", self.error_at(end.at, cause));
        }
        Ok(())
    }

    fn alphabet<'a, Id: From<u32> + Into<u32>>(
        &self,
        key: &str,
        mentions: impl IntoIterator<Item = Mention<'a>>,
        lowercase: bool,
    ) -> Result<Alphabet<Id>, FileError> {
        let mut mentions: Vec<_> = mentions.into_iter().collect();
        mentions.sort_by_key(|mention| mention.at);
        let Some(list) = self.get(key) else {
            return Ok(mentions.iter().map(|mention| folded(mention.name, lowercase)).collect());
        };
        let names = list.items()?.map(|item| Ok(folded(item.text()?, lowercase)));
        let names = Alphabet::from_distinct(names.collect::<Result<Vec<_>, FileError>>()?)
            .map_err(|twice| list.error(format!("lists {:?} twice", twice.0)))?;
        match mentions.iter().find(|mention| names.id(&folded(mention.name, lowercase)).is_none()) {
            Some(&Mention { at, name }) => {
                let hint = hint(name, names.names());
                Err(self.error_at(at, format!("{name:?} is not listed under `{key}`{hint}")))
            }
            None => Ok(names),
        }
    }

    fn flag(&self, key: &str) -> Result<bool, FileError> {
        self.get(key).map_or(Ok(false), Field::flag)
    }

    fn top(&self) -> Field<'_> {
        Field { document: self, node: &self.root }
    }

    pub(super) fn error_at(&self, offset: usize, cause: impl Into<Cause>) -> FileError {
        FileError::at(&self.name, tree::line_at(&self.text, offset), cause)
    }
}
