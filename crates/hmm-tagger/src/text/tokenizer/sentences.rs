//! Where sentences end among the tokens of a passage.

use super::abbreviations::{self, OPENERS};
use super::symbols::{is_closer, is_face, is_stop, is_wide_stop};
use super::word_list::{Key, WordList};
use crate::Span;

/// After these, a capital starts a title or a name and not a sentence.
pub(super) static LINKS: WordList = WordList::new(
    "a an the of in on at to for from by with and or but as is was are were that like called \
     named see read said says about than",
);

/// With a capital, these open a sentence even where the last one has no stop.
static SURE_OPENERS: WordList =
    WordList::new("the this there it he she we they please thanks thank if my");

/// After a name, these say who spoke.
static SPEECH: WordList =
    WordList::new("said asked cried replied answered shouted called demanded yelled added");

/// Adds to `ends` the number of tokens up to the end of each sentence.
pub(super) fn split(text: &str, tokens: &[Span], ends: &mut Vec<usize>) {
    let passage = Passage { text, tokens };
    let (bytes, mut start, mut at) = (text.as_bytes(), 0, 0);
    while let Some(token) = tokens.get(at) {
        let end = match bytes[token.start as usize] {
            b'a'..=b'z' | b',' => None,
            b'A'..=b'Z' => (at > start && passage.opens_unasked(at)).then_some(at),
            _ => {
                let (next, is_end) = passage.closing(start, at);
                at = next - 1;
                is_end.then_some(next)
            }
        };
        if let Some(end) = end {
            ends.push(end);
            start = end;
        }
        at += 1;
    }
    ends.extend((start < tokens.len()).then_some(tokens.len()));
}

struct Passage<'a> {
    text: &'a str,
    tokens: &'a [Span],
}

impl Passage<'_> {
    /// Empty past the end.
    fn token(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &self.text[token.range()])
    }

    /// The white space before a token.
    fn gap(&self, at: usize) -> &str {
        match self.tokens.get(at.wrapping_sub(1)).zip(self.tokens.get(at)) {
            Some((before, token)) => &self.text[before.end as usize..token.start as usize],
            None => "\n",
        }
    }

    /// Whether this capitalised word opens a sentence although no stop came before it.
    #[inline]
    fn opens_unasked(&self, at: usize) -> bool {
        if !SURE_OPENERS.has_key(Key::at(self.text, self.tokens[at]))
            || self.token(at).as_bytes()[1].is_ascii_uppercase()
        {
            return false;
        }
        let before = self.token(at - 1);
        // A bracket ends a remark, unless it is part of an item's label such as "(a)".
        let is_label = before == ")" && self.token(at.wrapping_sub(2)).len() <= 3;
        before.starts_with(|first: char| first.is_alphanumeric() || first == ')')
            && !before.ends_with('.')
            && !is_label
            && !LINKS.has(before)
            && (self.token(at + 1).starts_with(char::is_lowercase) || self.token(at + 1) == "I")
    }

    /// For a stop at `at`: the token after it and its closing marks, and whether the sentence
    /// that began at `start` ends there.
    fn closing(&self, start: usize, at: usize) -> (usize, bool) {
        let stop = self.token(at);
        if !stop.starts_with(is_stop) && !is_face(stop) {
            return (at + 1, false);
        }
        let (mut next, mut quoted) = (at + 1, false);
        while self.token(next).starts_with(|first: char| !first.is_ascii_alphanumeric()) {
            let (token, attached) = (self.token(next), self.gap(next).is_empty());
            let alone = !self.gap(next + 1).is_empty();
            if token.starts_with(is_closer) && (attached || alone && token != "*" && token != "\"")
            {
                quoted = true;
            } else if !token.starts_with(is_stop) && !is_face(token) {
                break;
            }
            next += 1;
        }
        (next, self.ends_with(start, at, next, quoted))
    }

    fn ends_with(&self, start: usize, at: usize, next: usize, quoted: bool) -> bool {
        let (stop, following) = (self.token(at), self.token(next));
        let before = if at > start { self.token(at - 1) } else { "" };
        let capital = following.starts_with(char::is_uppercase);
        if before.is_empty() || following.starts_with([',', ';', ':']) {
            false
        } else if stop.starts_with(is_wide_stop) {
            true
        } else if stop == "." && self.gap(at).is_empty() && is_label(before, at - start) {
            false
        } else if self.gap(next).is_empty() {
            capital
                && following.len() > 1
                && before.len() > 1
                && following.as_bytes()[1].is_ascii_lowercase() | OPENERS.has(following)
        } else if self.is_ellipsis(at) || !stop.starts_with(is_stop) {
            capital
        } else {
            // Speech goes on into its attribution: "Why?" she asked.
            let names_speaker = || stop != "." && SPEECH.has(self.token(next + 1));
            !(quoted && (following.starts_with(char::is_lowercase) || names_speaker()))
        }
    }

    fn is_ellipsis(&self, at: usize) -> bool {
        let stop = self.token(at);
        stop.starts_with("..") || stop.starts_with('…') || stop == "." && self.token(at + 1) == "."
    }
}

/// Whether `word` and a stop, as the `length`th token of a sentence, number an item or shorten a
/// title. Only word boundaries that know no abbreviations leave a title's stop apart.
fn is_label(word: &str, length: usize) -> bool {
    let is_number = word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    length == 1 && (is_number || word.len() == 1) || abbreviations::leads_on(word)
}
