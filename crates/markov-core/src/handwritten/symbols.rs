//! From what users type to a model's symbols.

use std::borrow::Cow;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::short_names::ShortNames;
use crate::io::composed;
use crate::trellis::Derived;
use crate::{Alphabet, SymbolId};

/// A name is none of a model's symbols, and no symbol stands for unlisted ones.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the symbol {0:?} is not in the model's alphabet")]
pub struct UnknownSymbol(pub String);

/// A model's alphabet, to which it dereferences, with the rules for looking a name up.
///
/// ```
/// use markov_core::SymbolId;
/// use markov_core::handwritten::Symbols;
///
/// let words = Symbols::from_iter(["flies", "others"]);
/// assert!(words.encode(["Flies"]).is_err());
/// let words = words.with_lowercase(true).with_unknown(Some(SymbolId(1)));
/// assert_eq!(words.encode(["Flies", "wug"]), Ok(vec![SymbolId(0), SymbolId(1)]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbols {
    alphabet: Alphabet<SymbolId>,
    unknown: Option<SymbolId>,
    lowercase: bool,
    #[serde(skip)]
    short: Derived<ShortNames>,
}

impl Symbols {
    /// Sets the symbol that stands for any unlisted one.
    #[must_use]
    pub fn with_unknown(self, unknown: Option<SymbolId>) -> Self {
        Self { unknown, ..self }
    }

    /// Sets whether a name that is not listed is tried again in lower case.
    #[must_use]
    pub fn with_lowercase(self, lowercase: bool) -> Self {
        Self { lowercase, ..self }
    }

    /// The symbol that stands for any unlisted one.
    pub fn unknown(&self) -> Option<SymbolId> {
        // Checking here makes any deserialised value safe.
        self.unknown.filter(|symbol| symbol.index() < self.len())
    }

    /// Whether names are tried in lower case.
    pub fn lowercase(&self) -> bool {
        self.lowercase
    }

    /// The symbol of that name, however its accents were typed, but never the unknown one.
    #[inline(always)]
    pub fn listed(&self, name: &str) -> Option<SymbolId> {
        self.short.get(|| ShortNames::new(self)).get(name).or_else(|| self.search(name))
    }

    fn search(&self, name: &str) -> Option<SymbolId> {
        self.id(name).or_else(|| self.id(&folded(&composed(name), self.lowercase)))
    }

    /// The symbol that `name` stands for.
    ///
    /// # Errors
    ///
    /// It is not listed, and there is no unknown symbol.
    #[inline]
    pub fn lookup(&self, name: &str) -> Result<SymbolId, UnknownSymbol> {
        self.listed(name).or_else(|| self.unknown()).ok_or_else(|| UnknownSymbol(name.into()))
    }

    /// Looks up a whole sequence.
    ///
    /// # Errors
    ///
    /// As for [`lookup`](Self::lookup).
    pub fn encode<S: AsRef<str>>(
        &self,
        names: impl IntoIterator<Item = S>,
    ) -> Result<Vec<SymbolId>, UnknownSymbol> {
        names.into_iter().map(|name| self.lookup(name.as_ref())).collect()
    }
}

pub(super) fn folded(name: &str, lowercase: bool) -> Cow<'_, str> {
    if lowercase { name.to_lowercase().into() } else { name.into() }
}

impl From<Alphabet<SymbolId>> for Symbols {
    fn from(alphabet: Alphabet<SymbolId>) -> Self {
        Self { alphabet, unknown: None, lowercase: false, short: Derived::default() }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Symbols {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Alphabet::from_iter(names).into()
    }
}

impl Deref for Symbols {
    type Target = Alphabet<SymbolId>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.alphabet
    }
}
