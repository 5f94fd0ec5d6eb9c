//! Cuts prose into passages that are tokenised apart. A passage's end depends on no text after the
//! line that it ends on, so a waiting program gets its answer, threads share the work, and results
//! are the same however the input arrived.

use super::abbreviations::leads_on;
use super::symbols::{is_closer, is_face, is_stop, is_wide_stop};
use crate::text::MAX_TOKEN_BYTES;

/// Past this length a passage ends at the next plain sentence end, and at twice this length
/// wherever it can.
const LONG_BYTES: usize = 32 << 10;

/// The length of the passage that starts `text`, if its end is there to see.
pub(in crate::text) fn first_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut line_start, limit) = (0, bytes.len().min(2 * LONG_BYTES));
    let long = || long_length(text, limit);
    for newline in memchr::memchr_iter(b'\n', &bytes[..limit]) {
        let line = &text[line_start..newline];
        if closes(line) && !(line_start > 0 && may_name_speaker_next(line)) {
            let earlier = if newline > LONG_BYTES { long_length(text, newline) } else { None };
            return earlier.or(Some(newline + 1));
        }
        line_start = newline + 1;
    }
    if bytes.len() <= LONG_BYTES { None } else { long().or_else(|| forced_length(text)) }
}

/// The length of the whole passages that start `text`, of which `searched` bytes held none.
pub(in crate::text) fn whole_length(text: &str, searched: usize) -> Option<usize> {
    if text.len() <= LONG_BYTES {
        memchr::memchr(b'\n', &text.as_bytes()[searched..])?;
    }
    let next = |&length: &usize| Some(length + first_length(&text[length..])?);
    std::iter::successors(first_length(text), next).last()
}

/// Whether the line is blank, or ends as a sentence does.
fn closes(line: &str) -> bool {
    // Most wrapped lines end within a sentence, and no emoticon ends with two letters.
    if let [.., b'a'..=b'z', b'a'..=b'z' | b','] = line.as_bytes().trim_ascii_end() {
        return false;
    }
    let line = line.trim_end();
    let bare = line.trim_end_matches(is_closer);
    let Some(before) = bare.strip_suffix('.') else {
        let last = line.rsplit(' ').next().unwrap_or(line);
        return line.is_empty() || bare.ends_with(is_stop) || is_face(last);
    };
    let word = last_word(before);
    let earlier = || last_word(before[..before.len() - word.len()].trim_end());
    let leads = match word.as_bytes() {
        // A saint or a fort, unless a name before it makes it a street.
        b"St" | b"Ft" => {
            !earlier().starts_with(|first: char| first.is_uppercase() || first.is_numeric())
        }
        // An initial, unless it follows a word such as "plan" or "vitamin".
        [b'A'..=b'H' | b'J'..=b'Z'] => {
            !earlier().starts_with(char::is_lowercase)
                || matches!(earlier(), "by" | "and" | "of" | "to")
        }
        _ => leads_on(word),
    };
    !leads
}

/// In wrapped text, a quoted question may go on with "she asked" on the next line.
fn may_name_speaker_next(line: &str) -> bool {
    let quoted = line.trim_ascii_end().strip_suffix(['"', '\'', '”', '’']);
    quoted.is_some_and(|speech| speech.ends_with(['?', '!']))
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '.').len()..]
}

/// The first sentence end past [`LONG_BYTES`] that the text before `limit` leaves in no doubt.
fn long_length(text: &str, limit: usize) -> Option<usize> {
    let start = (LONG_BYTES..limit).find(|&at| text.is_char_boundary(at))?;
    let end = (start..=limit).rfind(|&at| text.is_char_boundary(at))?;
    text[start..end].match_indices(is_stop).find_map(|(at, stop)| {
        let (before, after) = (&text[..start + at], &text[start + at + stop.len()..end]);
        let next = after.trim_start_matches(' ');
        let certain = if stop.starts_with(is_wide_stop) {
            next.starts_with(char::is_alphanumeric)
        } else {
            // No abbreviation ends in so many small letters.
            next.len() < after.len()
                && next.starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase())
                && before
                    .chars()
                    .rev()
                    .take(7)
                    .all(|last| last.is_alphabetic() && !last.is_uppercase())
        };
        certain.then_some(end - next.len())
    })
}

/// Prose with no sentence ends is cut at a line end or else at white space, and a run without any
/// where it is too long to be a token.
fn forced_length(text: &str) -> Option<usize> {
    let (start, limit) = (2 * LONG_BYTES, 2 * LONG_BYTES + MAX_TOKEN_BYTES + 1);
    if let Some(at) = memchr::memrchr(b'\n', text.as_bytes().get(LONG_BYTES..start)?) {
        return Some(LONG_BYTES + at + 1);
    }
    let mut tail = text.as_bytes().get(start..)?.iter().take(limit - start);
    match tail.position(u8::is_ascii_whitespace) {
        Some(at) => Some(start + at + 1),
        None => (limit..text.len()).find(|&at| text.is_char_boundary(at)),
    }
}
