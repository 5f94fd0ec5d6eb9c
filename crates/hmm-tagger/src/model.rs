//! The seam through which a method plugs in.

use std::io::{self, Write};

use markov_core::model_file::ModelWriter;
use markov_core::trellis::Trellis;

use crate::allowed::Allowed;
use crate::search::Search;
use crate::{TagError, TagId, Tagset, Words};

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

    /// The rewrite rules in words, in the order in which they apply.
    fn rules(&self, _tags: &Tagset) -> Vec<String> {
        Vec::new()
    }

    /// Writes the sections that the method's `read` takes.
    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()>;
}

/// A [`Decoder`] that takes many sentences at once.
pub(crate) trait Batched {
    /// Appends the [`Decoder::best`] tags of each of some sentences, which end after `ends` words
    /// and may be empty.
    fn best_together(
        &mut self,
        words: Words<'_>,
        ends: &[usize],
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    );
}

/// Tags sentences, and allocates nothing once it has seen one as long. Sentences are never empty,
/// and their words are normalised.
pub(crate) trait Decoder: Send {
    /// Appends the best tags to `tags`, which is empty.
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError>;

    /// Itself, if it gains by taking many sentences at once.
    fn batched(&mut self) -> Option<&mut dyn Batched> {
        None
    }

    /// Builds the sentence's trellis and returns what [`Search::run`] makes of it.
    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError>;

    /// Calls `note(position, text)` for whatever helps to explain a choice beside the trellis.
    fn notes(
        &mut self,
        _words: Words<'_>,
        _allowed: &Allowed,
        _tags: &Tagset,
        _note: &mut dyn FnMut(usize, String),
    ) {
    }
}

/// A sentence's trellis: column `i` is word `i`, and one more column may hold the end scores.
/// Several states of a column may stand for one tag. States that `Allowed` forbids have no arcs.
pub(crate) trait TagTrellis: Trellis<Score = f64> {
    /// The tag that a state of a word's column stands for.
    fn tag(&self, column: usize, state: usize) -> TagId;

    /// The part of the arc's score that is owed to the words. The rest is the transition's.
    /// It is asked of the end column too.
    fn emission(&self, column: usize, from: usize, to: usize) -> f64;
}
