//! What can be asked of a format.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use markov_core::io::extension;

use super::Format;

/// No format has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no text format is called {0:?}")]
pub struct UnknownFormat(String);

impl Format {
    /// Whether a token has room for a tag of each [`Column`](crate::Column).
    pub fn has_both_columns(self) -> bool {
        self.syntax().has_both_columns
    }

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        self.syntax().name
    }

    /// The extensions that stand for the format, in lower case and without the dot.
    pub fn extensions(self) -> &'static [&'static str] {
        self.syntax().extensions
    }

    /// The format that a file's extension stands for.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = extension(path);
        Self::ALL.iter().copied().find(|format| format.extensions().contains(&&*extension))
    }

    /// Whether the format has a place for tags, and so can be written.
    pub fn holds_tags(self) -> bool {
        self.syntax().write.is_some()
    }

    /// The format in which this one comes back.
    pub fn default_output(self) -> Self {
        if self.holds_tags() { self } else { Self::Slash }
    }

    /// The format of a corpus that most of the first lines of `text` look like.
    pub(super) fn of_corpus(text: &str) -> Option<Self> {
        let telling = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
        let lines: Vec<_> = text.lines().filter(telling).take(20).collect();
        let is_like = |format: &Self| {
            let alike = lines.iter().filter(|line| (format.syntax().resembles)(line)).count();
            alike > 0 && 2 * alike >= lines.len()
        };
        Self::ALL.iter().rev().copied().find(is_like)
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let found = Self::ALL.iter().find(|format| format.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownFormat(name.to_owned()))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
