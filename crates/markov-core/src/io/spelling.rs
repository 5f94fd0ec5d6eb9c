//! Undoing what editors and spreadsheets do to a name.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// `text` with its accents composed (Unicode NFC), so that names match however they were typed.
///
/// ```
/// assert_eq!(markov_core::io::composed("cafe\u{301}"), "caf\u{e9}");
/// ```
#[inline]
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// What a cell holds, if it is quoted as RFC 4180 has it.
///
/// This is for files of text, which are full of unmatched quotes: a CSV parser would take one for
/// the start of a cell, and swallow the lines after it.
///
/// ```
/// use markov_core::io::unquoted;
///
/// assert_eq!(unquoted(r#""5"" nails""#).unwrap(), r#"5" nails"#);
/// assert_eq!(unquoted(r#""this" and "that""#), None);
/// ```
pub fn unquoted(cell: &str) -> Option<Cow<'_, str>> {
    let inner = cell.strip_prefix('"')?.strip_suffix('"')?;
    if !inner.contains('"') {
        return Some(inner.into());
    }
    let is_doubled = inner.split("\"\"").all(|part| !part.contains('"'));
    is_doubled.then(|| inner.replace("\"\"", "\"").into())
}
