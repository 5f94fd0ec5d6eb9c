//! The seam through which a method plugs in.

use std::io::{self, Write};

use markov_core::model_file::ModelWriter;

use crate::allowed::Allowed;
use crate::{TagError, TagId, Words};

/// Where a model writes its sections.
pub(crate) type Writer<'a> = ModelWriter<&'a mut dyn Write>;

/// What one method has learned. It holds tags by number; their names are the tagger's.
pub(crate) trait Model: Send + Sync {
    /// Scratch space for one thread.
    fn decoder(&self) -> Box<dyn Decoder + '_>;

    /// Whether training met this very word.
    fn knows(&self, word: &str) -> bool;

    /// Sizes for people to read, each under a name in snake case.
    fn facts(&self) -> Vec<(&'static str, usize)>;

    /// Writes the sections that the method's `read` takes.
    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()>;
}

/// Tags sentences, and allocates nothing once it has seen one as long. Sentences are never empty,
/// and their accents are composed.
pub(crate) trait Decoder: Send {
    /// Appends the best tags to `tags`, which is empty.
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError>;
}
