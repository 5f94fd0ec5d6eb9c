//! Parts of a model that are worked out when first needed.

use std::sync::OnceLock;

/// A value that follows from the rest of its owner, and so plays no part in comparing two owners.
/// Loading, converting and saving a model never need the tables of inference.
#[derive(Clone, Debug)]
pub struct Derived<T>(OnceLock<T>);

impl<T> Derived<T> {
    /// The value, which `derive` gives the first time.
    #[inline]
    pub fn get(&self, derive: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(derive)
    }
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> PartialEq for Derived<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Derived<T> {}
