//! What the writers share.

use std::ops::Range;

use crate::text::Format;
use crate::text::analysis::Analysis;
use crate::text::record::Record;
use crate::{Span, TagId};

/// Copying this many bytes and dropping the excess is quicker than copying an exact few.
const COPY_BYTES: usize = 32;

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
    padded: String,
    length: usize,
}

impl Piece {
    pub(in crate::text) fn new(text: &str) -> Self {
        Self { padded: format!("{text:COPY_BYTES$}"), length: text.len() }
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        copy(&self.padded, 0..self.length, out);
    }
}

#[inline(always)]
pub(super) fn copy(text: &str, range: Range<usize>, out: &mut Vec<u8>) {
    let (rest, length) = (&text.as_bytes()[range.start..], range.end - range.start);
    match rest.first_chunk::<COPY_BYTES>() {
        Some(chunk) if length <= COPY_BYTES => {
            let end = out.len() + length;
            out.extend_from_slice(chunk);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&rest[..length]),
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
