//! What the writers share.

use std::ops::Range;

use crate::text::Format;
use crate::text::analysis::Analysis;
use crate::text::record::Record;
use crate::{Span, TagId};

/// Copying this many bytes and dropping the excess is quicker than copying an exact few.
const COPY_BYTES: usize = 32;
/// Room for most words with their labels.
const USUAL_TOKEN_BYTES: usize = 16;

/// A record with its tags, ready to be written.
pub(in crate::text) struct Tagged<'a, 't> {
    pub(in crate::text) block: &'a str,
    /// The text that the record's spans lie in.
    pub(in crate::text) text: &'a str,
    pub(in crate::text) record: &'a Record,
    /// One for each column that is written.
    pub(in crate::text) analyses: &'a [Analysis<'t>],
    pub(in crate::text) from: Format,
}

/// One tagging of one sentence.
pub(super) struct Reading<'a> {
    pub(super) words: &'a [Span],
    pub(super) tags: &'a [TagId],
    /// Empty unless asked for, and in all but the best tagging.
    pub(super) confidences: &'a [f64],
    /// The rank from 1 and the probability, where several taggings were asked for.
    pub(super) rank: Option<(usize, f64)>,
}

impl Tagged<'_, '_> {
    /// Calls `each` with a sentence's best tagging, or with all that were asked for.
    #[inline]
    pub(super) fn readings(
        &self,
        index: usize,
        words: Range<usize>,
        mut each: impl FnMut(Reading),
    ) {
        let analysis = &self.analyses[0];
        let (best, confidences) = (&analysis.tags[words.clone()], &analysis.confidences);
        let confidences = confidences.get(words.clone()).unwrap_or_default();
        let words = &self.record.words[words];
        let Some(taggings) = analysis.taggings.get(index).filter(|_| !words.is_empty()) else {
            return each(Reading { words, tags: best, confidences, rank: None });
        };
        for (rank, tagging) in (1..).zip(taggings) {
            let confidences = if tagging.tags == best { confidences } else { &[] };
            let rank = Some((rank, tagging.posterior.prob()));
            each(Reading { words, tags: &tagging.tags, confidences, rank });
        }
    }
}

/// A short text that is written again and again.
pub(in crate::text) struct Piece {
    start: [u8; COPY_BYTES],
    text: Box<str>,
}

impl Piece {
    pub(in crate::text) fn new(text: &str) -> Self {
        let start = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        Self { start, text: text.into() }
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        append(Some(&self.start), self.text.as_bytes(), out);
    }
}

/// Writes each word and then its tag's label.
#[inline]
pub(super) fn write_labelled(text: &str, reading: &Reading, labels: &[Piece], out: &mut Vec<u8>) {
    // Filling room that is already there spares a vector's checks, and keeps its end in a register.
    const STEP_BYTES: usize = 2 * COPY_BYTES;
    let (text, mut end) = (text.as_bytes(), out.len());
    out.resize(end + reading.words.len() * USUAL_TOKEN_BYTES + STEP_BYTES, 0);
    let mut room = &mut out[..];
    for (word, tag) in reading.words.iter().zip(reading.tags) {
        let (Range { start, end: stop }, label) = (word.range(), &labels[tag.index()]);
        let length = stop.wrapping_sub(start);
        if let Some(chunk) = text.get(start..start + COPY_BYTES)
            && let Some(into) = room.get_mut(end..end + STEP_BYTES)
            && (length | label.text.len()) < COPY_BYTES
        {
            into[..COPY_BYTES].copy_from_slice(chunk);
            into[length..][..COPY_BYTES].copy_from_slice(&label.start);
            end += length + label.text.len();
        } else {
            end = write_with_room([&text[start..stop], label.text.as_bytes()], end, out);
            room = out;
        }
    }
    out.truncate(end);
}

/// Writes `parts` at `start`, leaves room for some more tokens, and gives where that starts.
#[cold]
fn write_with_room(parts: [&[u8]; 2], start: usize, out: &mut Vec<u8>) -> usize {
    out.truncate(start);
    parts.iter().for_each(|part| out.extend_from_slice(part));
    let end = out.len();
    out.resize(end + 32 * USUAL_TOKEN_BYTES, 0);
    end
}

#[inline(always)]
pub(super) fn copy(text: &str, range: Range<usize>, out: &mut Vec<u8>) {
    let rest = &text.as_bytes()[range.start..];
    append(rest.first_chunk(), &rest[..range.len()], out);
}

/// `chunk` starts as `bytes` do.
#[inline(always)]
fn append(chunk: Option<&[u8; COPY_BYTES]>, bytes: &[u8], out: &mut Vec<u8>) {
    match chunk {
        Some(chunk) if bytes.len() <= COPY_BYTES => {
            let end = out.len() + bytes.len();
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(bytes),
    }
}

#[inline]
pub(super) fn write_number(number: usize, out: &mut Vec<u8>) {
    if number >= 10_000 {
        return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    let number = number as u32;
    let digits = u32::from_le_bytes(four_digits(number));
    let zeros = u32::from(number < 1000) + u32::from(number < 100) + u32::from(number < 10);
    out.extend_from_slice(&(digits >> (8 * zeros)).to_le_bytes());
    out.truncate(out.len() - zeros as usize);
}

#[inline(always)]
fn four_digits(number: u32) -> [u8; 4] {
    let digit = |unit: u32| b'0' + (number / unit % 10) as u8;
    [digit(1000), digit(100), digit(10), digit(1)]
}

/// Four decimals, or four digits and an exponent where those would say too little.
pub(super) fn write_probability(probability: f64, out: &mut Vec<u8>) {
    if probability < 0.01 {
        return out.extend(format!("{probability:.3e}").bytes());
    }
    let scaled = (probability.min(1.0) * 1e4 + 0.5) as u32;
    out.extend_from_slice(if scaled < 10_000 { b"0." } else { b"1." });
    out.extend_from_slice(&four_digits(scaled));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_labels_of_any_length_are_written_whole() {
        let text: String = ('a'..='z').cycle().take(700).collect();
        let lengths = [0, 1, 15, 31, 32, 33, 600];
        let names = lengths.map(|length| text[..length].to_uppercase());
        let labels = names.each_ref().map(|name| Piece::new(name));
        for (length, start) in lengths.into_iter().flat_map(|it| [(it, 3), (it, text.len() - it)]) {
            for (tag, name) in (0..).zip(&names) {
                let (words, tags) = (&[Span::new(start, start + length); 40], &[TagId(tag); 40]);
                let (reading, mut out) =
                    (Reading { words, tags, confidences: &[], rank: None }, b">".to_vec());
                write_labelled(&text, &reading, &labels, &mut out);
                let token = format!("{}{name}", &text[start..][..length]);
                assert_eq!(String::from_utf8(out).unwrap(), format!(">{}", token.repeat(40)));
            }
        }
    }
}
