//! What can be asked of a smoothing.

use std::str::FromStr;
use std::{fmt, io};

use super::{Rule, Smoothing, Statistics};
use crate::error::{Error, Result};

impl Smoothing {
    /// The name, in lower case and with hyphens.
    pub fn name(mut self) -> &'static str {
        self.parts().0.name
    }

    /// The other names that are parsed as this smoothing.
    #[doc(hidden)]
    pub fn aliases(mut self) -> &'static [&'static str] {
        self.parts().0.aliases
    }

    /// What the smoothing is, in a line.
    pub fn summary(mut self) -> &'static str {
        self.parts().1
    }

    /// The smoothing's constant, if it has one.
    pub fn k(mut self) -> Option<f64> {
        self.parts().2.copied()
    }

    /// The same smoothing with another constant, if it has one.
    pub fn with_k(mut self, k: f64) -> Option<Self> {
        *self.parts().2? = k;
        Some(self)
    }

    pub(crate) fn check(mut self) -> Result<()> {
        let range = self.parts().0.range.clone();
        match self.k() {
            Some(k) if !range.contains(&k) => Err(Error::K { smoothing: self.name(), range, k }),
            _ => Ok(()),
        }
    }

    pub(crate) fn rule(mut self, statistics: &Statistics) -> io::Result<Box<dyn Rule>> {
        (self.parts().0.fit)(statistics, self.k().unwrap_or_default())
    }
}

impl FromStr for Smoothing {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_named = |smoothing: &Self| {
            let mut names = smoothing.aliases().iter().copied().chain([smoothing.name()]);
            names.any(|known| known.eq_ignore_ascii_case(name))
        };
        let found = Self::ALL.iter().copied().find(is_named);
        found.ok_or_else(|| Error::UnknownSmoothing(name.into()))
    }
}

impl fmt::Display for Smoothing {
    /// The name, ending in the value of k if there is one: `add-0.5`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.k() {
            Some(k) => write!(formatter, "{}-{k}", self.name().trim_end_matches("-k")),
            None => formatter.write_str(self.name()),
        }
    }
}
