//! A word and its tag, as a spreadsheet saves them.

use std::borrow::Cow;

use markov_core::io::unquoted;

/// Takes off the quotes that a spreadsheet puts around all cells, or around one with a comma or a
/// quote. Any others belong to the token.
pub(crate) fn word_and_tag(cells: [&str; 2]) -> [Cow<'_, str>; 2] {
    let content = |cell| unquoted(cell).filter(|content| !content.is_empty());
    let all_quoted = cells.into_iter().all(|cell| content(cell).is_some());
    let had_cause = |content: &Cow<'_, str>| all_quoted || content.contains([',', '"']);
    cells.map(|cell| content(cell).filter(had_cause).unwrap_or(cell.into()))
}
