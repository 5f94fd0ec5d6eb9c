//! English words, split as the English Web Treebank splits them.

use unicode_normalization::char::is_combining_mark;

use super::word_list::{Key, WordList};
use super::{abbreviations, addresses, is_space, numbers, symbols};
use crate::Span;

/// Two words written as one, with no apostrophe.
static FUSED: WordList = WordList::new(
    "cannot gonna wanna gotta outta gimme lemme dont doesnt didnt cant wont isnt arent wasnt \
     werent hasnt havent hadnt couldnt wouldnt shouldnt aint im ive youre theyre youve theyve \
     thats whats theres hes shes its",
);

/// These keep their hyphen; other hyphens are tokens.
static PREFIXES: WordList = WordList::new(
    "e x non mid pre anti re post co over pro multi ex sub semi neo psycho socio counter intra \
     inter vice micro macro un de mis bi tri ultra pseudo quasi mini mega hyper",
);

static CLITICS: WordList = WordList::new("s m d ll re ve");

const APOSTROPHES: [char; 4] = ['\'', '’', '`', '´'];

/// Adds a word of ASCII letters.
#[inline(always)]
pub(super) fn push_plain(text: &str, word: Span, tokens: &mut Vec<Span>) {
    if FUSED.has_key(Key::at(text, word)) {
        push_fused(text, word, tokens);
    } else {
        tokens.push(word);
    }
}

#[inline(never)]
fn push_fused(text: &str, word: Span, tokens: &mut Vec<Span>) {
    let letters = &text[word.range()];
    let middle = match letters.as_bytes()[letters.len() - 1] | 0x20 {
        _ if letters == "IM" => return tokens.push(word),
        _ if letters.eq_ignore_ascii_case("its") && !follows_it_is(&text[word.end as usize..]) => {
            return tokens.push(word);
        }
        _ if letters.eq_ignore_ascii_case("cannot") => word.end - 3,
        b's' | b'm' => word.end - 1,
        _ => word.end - 2,
    };
    tokens.extend([Span { end: middle, ..word }, Span { start: middle, ..word }]);
}

/// Whether the next word on the line is one that no possessive stands before.
fn follows_it_is(after: &str) -> bool {
    static NEXT: WordList = WordList::new(
        "a an the not been just so too really like because all gonna ok okay my your in on",
    );
    let next = after.strip_prefix(' ').unwrap_or_default();
    let (word, rest) = next.split_at(letters_length(next));
    NEXT.has(word) && !rest.starts_with('-')
}

/// Adds a word of ASCII letters and the one mark after it.
#[inline]
pub(super) fn push_marked(text: &str, run: Span, tokens: &mut Vec<Span>) {
    let (word, mark) = (Span { end: run.end - 1, ..run }, Span { start: run.end - 1, ..run });
    let stands_apart = match text.as_bytes()[word.end as usize] {
        b',' | b';' | b':' | b'?' | b'!' | b')' | b'"' => true,
        b'.' => !abbreviations::keeps_stop(&text[word.range()], &text[run.end as usize..]),
        _ => false,
    };
    if !stands_apart {
        return push_run(text, run, tokens);
    }
    push_plain(text, word, tokens);
    tokens.push(mark);
}

/// Adds the tokens of a run without ASCII white space. `text` ends where the passage does.
pub(super) fn push_run(text: &str, run: Span, tokens: &mut Vec<Span>) {
    let (bytes, end) = (text.as_bytes(), run.end as usize);
    let mut at = run.start as usize;
    while let Some(first) = text[at..end].chars().next() {
        let rest = &text[at..end];
        let length = if first.is_alphanumeric() {
            at += push_word(text, at, rest, tokens);
            continue;
        } else if is_space(first) {
            at += first.len_utf8();
            continue;
        } else if let Some(length) = apostrophe_word_length(rest, at > run.start as usize) {
            length
        } else {
            let after_word = at > run.start as usize && bytes[at - 1].is_ascii_alphanumeric();
            match (first, rest.as_bytes().get(1)) {
                ('@' | '#', Some(next)) if !after_word && next.is_ascii_alphabetic() => {
                    1 + letters_length(&rest[1..])
                }
                ('.', Some(b'0'..=b'9')) if at == run.start as usize || bytes[at - 1] == b'$' => {
                    1 + numbers::length(&rest[1..])
                }
                ('+', Some(b'0'..=b'9')) if at == run.start as usize => {
                    1 + numbers::length(&rest[1..])
                }
                _ => symbols::length(rest, after_word),
            }
        };
        tokens.push(Span::new(at, at + length));
        at += length;
    }
}

/// Adds the word that starts `rest`, with its clitics, and gives the bytes used.
fn push_word(text: &str, start: usize, rest: &str, tokens: &mut Vec<Span>) -> usize {
    let mut length = letters_length(rest);
    let mut clitics = false;
    // Most words are followed by one mark at most, which joins them to nothing.
    let goes_on = rest.len() > length + 1;
    let may_be_address = goes_on && b".-+%@:".contains(&rest.as_bytes()[length]);
    if may_be_address && let Some(length) = addresses::length(rest) {
        tokens.push(Span::new(start, start + length));
        return length;
    }
    if rest.as_bytes()[0].is_ascii_digit() {
        length = numbers::length(rest);
        length += numbers::suffix_length(&rest[length..], letters_length(&rest[length..]));
        tokens.push(Span::new(start, start + length));
        return length;
    }
    let mut part = &rest[..length];
    while goes_on && let Some(joiner) = rest[length..].chars().next() {
        let after = &rest[length + joiner.len_utf8()..];
        let next = &after[..letters_length(after)];
        if next.is_empty() || !joins(part, joiner, next) {
            break;
        }
        clitics |= APOSTROPHES.contains(&joiner);
        (length, part) = (length + joiner.len_utf8() + next.len(), next);
    }
    let (word, after) = rest.split_at(length);
    if clitics {
        push_with_clitics(start, word, tokens);
        return length;
    }
    length += usize::from(match after.as_bytes() {
        [b'.', b'.', ..] => false,
        [b'.', ..] => abbreviations::keeps_stop(word, &text[start + length + 1..]),
        [b'/', ..] => word == "w",
        [b'$', ..] => matches!(word, "US" | "A" | "C" | "HK" | "NZ"),
        [b'#'] => matches!(word, "C" | "F"),
        _ => false,
    });
    push_plain(text, Span::new(start, start + length), tokens);
    length
}

/// Whether `joiner` stands inside a word, between these two runs of letters.
fn joins(before: &str, joiner: char, after: &str) -> bool {
    let alphabetic = after.starts_with(char::is_alphabetic);
    match joiner {
        '-' | '\u{2010}' | '\u{2011}' => PREFIXES.has(before),
        // A version, such as v1.2.3.
        '.' if !alphabetic => before.trim_start_matches('v').parse::<u16>().is_ok(),
        '.' => (before.len() == 1 || before == "Ph") && (after.len() == 1 || after == "Sc"),
        '/' => before.len() == 1 && after.len() == 1,
        '&' => before.len() <= 2 && after.len() <= 2,
        '*' => alphabetic && before.len() <= 2,
        _ => alphabetic && APOSTROPHES.contains(&joiner),
    }
}

/// Splits clitics off the end, as in `should n't 've`.
fn push_with_clitics(start: usize, mut word: &str, tokens: &mut Vec<Span>) {
    let first = tokens.len();
    while let Some(mut at) = word.rfind(APOSTROPHES) {
        let ending = word[at..].trim_start_matches(APOSTROPHES);
        if ending.eq_ignore_ascii_case("t") && word[..at].ends_with(['n', 'N']) {
            at -= 1;
        } else if !CLITICS.has(ending) {
            break;
        }
        tokens.push(Span::new(start + at, start + word.len()));
        word = &word[..at];
    }
    tokens.extend((!word.is_empty()).then(|| Span::new(start, start + word.len())));
    tokens[first..].reverse();
}

/// A word that starts with an apostrophe: a clitic, `'em`, or a year such as `'90s`.
fn apostrophe_word_length(text: &str, attached: bool) -> Option<usize> {
    static CLIPPED: WordList = WordList::new("s ll re ve em til tis twas");
    let after = text.strip_prefix(APOSTROPHES)?;
    let (word, rest) = after.split_at(letters_length(after));
    let is_year = matches!(word.as_bytes(), [b'0'..=b'9', b'0'..=b'9'] | [b'0'..=b'9', b'0', b's']);
    let is_word = CLIPPED.has(word) || if attached { CLITICS.has(word) } else { is_year };
    (is_word && !rest.starts_with(APOSTROPHES)).then_some(text.len() - rest.len())
}

/// The length of the letters and digits that start `text`, with their accents.
#[inline]
fn letters_length(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    if text.as_bytes().get(ascii).is_none_or(|&byte| byte < 0x80 && byte != b'_') {
        return ascii;
    }
    let in_word = |letter: char| {
        let invisible = matches!(letter, '\u{ad}' | '\u{200c}' | '\u{200d}');
        letter.is_alphanumeric() || letter == '_' || invisible || is_combining_mark(letter)
    };
    let length = text.len() - text[ascii..].trim_start_matches(in_word).len();
    // An underscore at the end closes an emphasis.
    text[..length].trim_end_matches('_').len()
}
