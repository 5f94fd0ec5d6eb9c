//! Line ends that close a sentence although it has no stop: after headings, list items and table
//! rows, and in text with a sentence a line. All others only wrap it.

use std::ops::Range;

use super::abbreviations::OPENERS;
use super::sentences::LINKS;
use super::symbols::{is_closer, is_stop};

/// Few texts are wrapped to fewer bytes than this.
const MIN_WIDTH: usize = 48;

/// Calls `each` with the parts of a passage that no sentence runs out of.
#[inline]
pub(super) fn for_each_part(text: &str, passage: Range<usize>, mut each: impl FnMut(Range<usize>)) {
    let (lines, mut start) = (text[passage.clone()].trim_ascii_end(), 0);
    if memchr::memchr(b'\n', lines.as_bytes()).is_some() {
        let layout = Layout::of(lines);
        for (line, next) in line_pairs(lines) {
            if layout.separates(&lines[start..], line, &lines[next..]) {
                each(passage.start + start..passage.start + next);
                start = next;
            }
        }
    }
    each(passage.start + start..passage.end);
}

struct Layout {
    /// How far a wrapped line and the word after it must reach.
    full: usize,
    /// No line is long, so a short one says little.
    is_narrow: bool,
    is_sentence_a_line: bool,
}

impl Layout {
    fn of(lines: &str) -> Self {
        // A last word, such as a URL, may stick out past the margin.
        let width = |line: &str| line.bytes().rposition(|byte| byte == b' ').unwrap_or(0);
        let last = memchr::memrchr(b'\n', lines.as_bytes()).map_or(lines, |at| &lines[at + 1..]);
        let width = line_pairs(lines).map(|(line, _)| width(line)).fold(width(last), usize::max);
        let (full, is_narrow) = (width.max(MIN_WIDTH) * 3 / 4, width < MIN_WIDTH);
        let mut layout = Self { full, is_narrow, is_sentence_a_line: false };
        if !lines.trim_end_matches(is_closer).ends_with(|last| is_stop(last) || last == ':') {
            let count = |(all, short), (line, next)| {
                (all + 1, short + usize::from(!layout.is_wrapped(line, &lines[next..])))
            };
            let (all, short) = line_pairs(lines).fold((0, 0), count);
            layout.is_sentence_a_line = 3 * short >= all;
        }
        layout
    }

    #[inline]
    fn is_wrapped(&self, line: &str, next: &str) -> bool {
        let room = self.full.saturating_sub(line.len());
        room == 0 || next.as_bytes().get(..room).is_some_and(is_one_word)
    }

    /// Whether a sentence ends between `line` and the text `next`. `part` starts where one last did.
    #[inline]
    fn separates(&self, part: &str, line: &str, next: &str) -> bool {
        let (first, opening) = (line.trim_ascii_start(), next.trim_ascii_start());
        if stands_alone(first) || stands_alone(opening) || has_bullet(opening) {
            return true;
        }
        if has_number(opening) && (has_number(part.trim_ascii_start()) || line.ends_with(':')) {
            return true;
        }
        if !self.is_sentence_a_line {
            let may_be_name = || self.is_narrow && !OPENERS.has(first_word(opening));
            let opens =
                || opening.starts_with(char::is_uppercase) && !may_be_name() || has_number(opening);
            if self.is_wrapped(line, next) || !opens() {
                return false;
            }
        }
        let last = line.rsplit(' ').next().unwrap_or(line);
        !last.ends_with([',', '.', '-']) && !LINKS.has(last)
    }
}

/// Each line but the last, without white space at its end, and where the next one starts.
#[inline]
fn line_pairs(lines: &str) -> impl Iterator<Item = (&str, usize)> {
    memchr::memchr_iter(b'\n', lines.as_bytes()).scan(0, |start, newline| {
        Some((lines[std::mem::replace(start, newline + 1)..newline].trim_ascii_end(), *start))
    })
}

fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

fn is_one_word(bytes: &[u8]) -> bool {
    !bytes.iter().any(u8::is_ascii_whitespace)
}

/// A heading, table row, code fence or rule of Markdown.
#[inline]
fn stands_alone(line: &str) -> bool {
    matches!(
        line.as_bytes(),
        [b'#', b' ' | b'#', ..]
            | [b'|', ..]
            | [b'`', b'`', b'`', ..]
            | [b'-', b'-', b'-', b'-', ..]
            | [b'=', b'=', b'=', ..]
    )
}

#[inline]
fn has_bullet(line: &str) -> bool {
    matches!(line.as_bytes(), [b'-' | b'*' | b'+', b' ' | b'\t', ..]) || line.starts_with('•')
}

#[inline]
fn has_number(line: &str) -> bool {
    matches!(
        line.as_bytes(),
        [b'1'..=b'9', b'.' | b')', b' ', ..] | [b'1'..=b'9', b'0'..=b'9', b'.' | b')', b' ', ..]
    )
}
