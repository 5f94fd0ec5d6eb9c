//! Undoing what editors and spreadsheets do to a name.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

const FIRST_MARK: char = '\u{300}';

/// `text` with its accents composed (Unicode NFC), so that names match however they were typed.
///
/// ```
/// assert_eq!(markov_core::io::composed("cafe\u{301}"), "caf\u{e9}");
/// ```
#[inline]
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { compose_marks(text) }
}

fn compose_marks(text: &str) -> Cow<'_, str> {
    let Some(first) = doubtful_run(text, 0) else { return text.into() };
    let mut result = String::with_capacity(text.len());
    result.push_str(&text[..first.start]);
    push_composed(&mut result, &text[first.start..]);
    result.into()
}

/// Whether [`composed`] surely leaves `text` as it is.
#[inline]
pub fn is_composed(text: &str) -> bool {
    doubtful_run(text, 0).is_none()
}

/// Appends what [`composed`] gives.
pub fn push_composed(out: &mut String, text: &str) {
    let mut copied = 0;
    while let Some(run) = doubtful_run(text, copied) {
        out.push_str(&text[copied..run.start]);
        copied = run.end;
        out.extend(text[run].nfc());
    }
    out.push_str(&text[copied..]);
}

/// The next run of marks, with the letter before it, that composing may change. The library is
/// shown nothing else.
#[inline]
fn doubtful_run(text: &str, mut from: usize) -> Option<Range<usize>> {
    loop {
        let marks = from + text[from..].find(|letter| !is_settled(letter))?;
        let start = marks - text[..marks].chars().next_back().map_or(0, char::len_utf8);
        from = text[marks..].find(is_settled).map_or(text.len(), |length| marks + length);
        if is_nfc_quick(text[start..from].chars()) != IsNormalized::Yes {
            return Some(start..from);
        }
    }
}

/// Whether `letter` is composed already and joins nothing before it. The library's answers are
/// kept as bits, 64 characters at a time.
#[inline]
fn is_settled(letter: char) -> bool {
    static KNOWN: [OnceLock<u64>; 1024] = [const { OnceLock::new() }; _];
    let ask = |letter| {
        canonical_combining_class(letter) == 0
            && is_nfc_quick([letter].into_iter()) == IsNormalized::Yes
    };
    if letter < FIRST_MARK {
        return true;
    }
    let code = u32::from(letter);
    let Some(known) = KNOWN.get(code as usize / 64) else { return ask(letter) };
    let bit = |at| u64::from(char::from_u32(code & !63 | at).is_some_and(ask)) << at;
    known.get_or_init(|| (0..64).map(bit).sum()) >> (code % 64) & 1 == 1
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

#[test]
fn composing_in_runs_is_composing_the_whole() {
    use rand::seq::IndexedRandom;

    // Letters of five scripts, marks of several classes, jamo, and characters that NFC replaces.
    let letters: Vec<_> =
        "e \u{e9}\u{438}\u{306}\u{301}\u{323}\u{344}\u{915}\u{928}\u{93c}\u{94d}\u{958}\u{bc6}\
        \u{bbe}\u{1100}\u{1161}\u{11a8}\u{ac00}\u{212b}\u{f73}\u{11099}\u{110ba}"
            .chars()
            .collect();
    let mut rng = crate::generator(0);
    for length in (0..8).cycle().take(20_000) {
        let text: String = (0..length).filter_map(|_| letters.choose(&mut rng)).collect();
        assert_eq!(composed(&text), text.nfc().collect::<String>(), "{text:?}");
    }
}
