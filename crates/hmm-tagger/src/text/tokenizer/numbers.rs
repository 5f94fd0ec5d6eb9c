//! Numbers, times, dates and telephone numbers.

use super::word_list::WordList;

/// These are split from the number before them.
static UNITS: WordList = WordList::new(
    "am pm k m b bn mm cm km ft in mi kg g mg lb lbs oz ml l x f hz khz mhz ghz kb mb gb tb mph \
     min mins hr hrs yr yrs mw kw sec",
);

/// The length of the number that starts `text`.
pub(super) fn length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits = |at: usize| bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut length = digits(0);
    let mut group = length;
    let mut hyphenated = false;
    while let Some(&joiner) = bytes.get(length)
        && let next @ 1.. = digits(length + 1)
    {
        let joins = match joiner {
            b'.' | b':' | b'/' => true,
            b',' => next == 3 && group <= 3,
            // A range such as 10-12 is three tokens; a date, postcode or telephone number is one.
            b'-' => {
                let end = length + 1 + next;
                let has_third = bytes.get(end) == Some(&b'-') && digits(end + 1) > 0;
                hyphenated = hyphenated || has_third || next == 4 && matches!(group, 1 | 3 | 5);
                hyphenated
            }
            _ => false,
        };
        if !joins {
            break;
        }
        (length, group) = (length + 1 + next, next);
    }
    length
}

/// How much of `text`, which follows a number and starts with `letters` bytes of a word, belongs
/// to the number: all of the word in `3rd`, `1980's` and `4WD`, and none of a unit.
pub(super) fn suffix_length(text: &str, letters: usize) -> usize {
    let (word, rest) = text.split_at(letters);
    let is_time = matches!(word, "a" | "p") && rest.starts_with(".m");
    let is_long = letters > 3 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    if UNITS.has(word) && !matches!(word, "G" | "L") || is_time || is_long {
        return 0;
    }
    let plural = ["'s", "’s"].into_iter().find(|ending| text.starts_with(ending));
    plural.map_or(letters, str::len)
}
