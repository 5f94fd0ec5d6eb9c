//! Raw text to tokens and sentences.

mod abbreviations;
mod addresses;
mod english;
mod layout;
mod numbers;
pub(super) mod passages;
mod sentences;
mod symbols;
mod word_list;

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::scan::{Scanned, Scanner};
use crate::Span;

/// The rules by which raw text is split. Tokens are byte ranges of the untouched text.
///
/// ```
/// use hmm_tagger::text::Tokenizer;
///
/// let text = "Dr. Lee can't come. Sorry!";
/// assert_eq!(Tokenizer::English.words(text), ["Dr.", "Lee", "ca", "n't", "come", ".", "Sorry", "!"]);
/// assert_eq!(Tokenizer::English.sentences(text)[1], [20..25, 25..26]);
/// assert_eq!(Tokenizer::Unicode.words("Ce dont l'un rêve."), ["Ce", "dont", "l'un", "rêve", "."]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tokenizer {
    /// The conventions of the English Web Treebank.
    #[default]
    English,
    /// The word boundaries of Unicode's UAX #29, for any language.
    Unicode,
}

impl Tokenizer {
    /// All the tokens of `text`.
    pub fn words(self, text: &str) -> Vec<&str> {
        self.sentences(text).into_iter().flatten().map(|token| &text[token]).collect()
    }

    /// The byte ranges of the tokens of each sentence.
    pub fn sentences(self, text: &str) -> Vec<Vec<Range<usize>>> {
        let (mut splitter, mut sentences) = (Splitter::new(self, text), Vec::new());
        while let Some(offset) = splitter.next_passage() {
            let place = |token: &Span| offset + token.start as usize..offset + token.end as usize;
            sentences.extend(splitter.sentences().map(|tokens| tokens.iter().map(place).collect()));
        }
        sentences
    }

    /// Adds the tokens in `range`.
    pub(super) fn push_tokens(self, scanned: Scanned, range: Range<usize>, tokens: &mut Vec<Span>) {
        let text = &scanned.text[..range.end];
        match self {
            Self::English => scanned.runs(
                range,
                #[inline(always)]
                |run, letters| match run.end - run.start - letters {
                    0 => english::push_plain(text, run, tokens),
                    1 if letters > 0 => english::push_marked(text, run, tokens),
                    _ => english::push_run(text, run, tokens),
                },
            ),
            Self::Unicode => {
                scanned.runs(range, |run, letters| match run.end - run.start - letters {
                    0 => tokens.push(run),
                    _ => push_unicode_words(text, run, tokens),
                })
            }
        }
    }

    /// Adds the tokens of one passage, and the number of all tokens at each sentence's end.
    pub(super) fn push_passage(
        self,
        scanned: Scanned,
        range: Range<usize>,
        tokens: &mut Vec<Span>,
        ends: &mut Vec<usize>,
    ) {
        layout::for_each_part(scanned.text, range, |part| {
            let (first_token, first_end) = (tokens.len(), ends.len());
            self.push_tokens(scanned, part, tokens);
            sentences::split(scanned.text, &tokens[first_token..], ends);
            ends[first_end..].iter_mut().for_each(|end| *end += first_token);
        });
    }
}

/// Splits a text in memory a passage at a time, so that its length does not matter.
#[derive(Default)]
pub(super) struct Splitter<'a> {
    tokenizer: Tokenizer,
    text: &'a str,
    done: usize,
    scanner: Scanner,
    pub(super) tokens: Vec<Span>,
    /// The number of tokens up to the end of each sentence.
    pub(super) ends: Vec<usize>,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(tokenizer: Tokenizer, text: &'a str) -> Self {
        Self { tokenizer, text, ..Self::default() }
    }

    /// Splits the next passage, and gives the offset from which its spans count.
    pub(super) fn next_passage(&mut self) -> Option<usize> {
        let rest = Some(&self.text[self.done..]).filter(|rest| !rest.is_empty())?;
        let length = passages::first_length(rest).unwrap_or(rest.len());
        self.tokens.clear();
        self.ends.clear();
        let scanned = self.scanner.scan(&rest[..length]);
        self.tokenizer.push_passage(scanned, 0..length, &mut self.tokens, &mut self.ends);
        self.done += length;
        Some(self.done - length)
    }

    pub(super) fn sentences(&self) -> impl Iterator<Item = &[Span]> {
        ranges(&self.ends).map(|sentence| &self.tokens[sentence])
    }
}

/// The ranges that end at each of `ends`, from 0.
pub(super) fn ranges(ends: &[usize]) -> impl Iterator<Item = Range<usize>> {
    ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
}

fn push_unicode_words(text: &str, run: Span, tokens: &mut Vec<Span>) {
    let letters = &text[run.range()];
    // Latin, Greek and Cyrillic letters never have a boundary between them.
    if letters.chars().all(|letter| letter < '\u{530}' && letter.is_alphabetic()) {
        return tokens.push(run);
    }
    for (at, word) in letters.split_word_bound_indices() {
        let end = run.start as usize + at + word.len();
        let word = word.trim_start_matches(is_space);
        tokens.extend((!word.is_empty()).then(|| Span::new(end - word.len(), end)));
    }
}

/// White space, also of no width.
#[inline]
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}')
}
