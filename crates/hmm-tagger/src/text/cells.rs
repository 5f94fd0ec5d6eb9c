//! A word and its tag, as a spreadsheet saves them.

use std::borrow::Cow;

use markov_core::io::unquoted;

/// Takes off the quotes that a spreadsheet puts around all cells, all but numbers, or those with a
/// comma or a quote. A tag has none of its own, and shows whether those of a plain word are.
pub(crate) fn word_and_tag([word, tag]: [&str; 2]) -> [Cow<'_, str>; 2] {
    let content = |cell| unquoted(cell).filter(|content| !content.is_empty());
    let Some(tag) = content(tag) else {
        let had_cause = content(word).filter(|content| content.contains([',', '"']));
        return [had_cause.unwrap_or(word.into()), tag.into()];
    };
    // Not every program doubles the quotes within a cell.
    let inner = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inner = inner.filter(|inner| !inner.is_empty()).unwrap_or(word);
    [content(word).unwrap_or(inner.into()), tag]
}
