//! ARPA files, the text format in which n-gram tools exchange backoff models.

mod entries;
mod read;
mod section;
mod write;

/// The comment before `\data\` that marks a model over letters. KenLM skips lines with `#`.
const LETTERS: &str = "# unit: letters";
