//! Writing ARPA files.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::estimate::LevelColumns;
use crate::model::Node;
use crate::search::{AHEAD, prefetch};
use crate::spill::Cursor;
use crate::vocabulary::check_spelling;
use crate::weight::{DECIMALS, UNITS, Weight};
use crate::{Estimate, MAX_ORDER, Unit, Vocabulary, WordId};

/// How many lines a thread formats at a time.
const LINES: usize = 1 << 13;

impl Estimate {
    /// Writes the ARPA format, with logarithms to seven decimal places. Reading it back gives the
    /// same probabilities exactly.
    ///
    /// # Errors
    ///
    /// Writing or a temporary file fails, or a word is empty or holds white space.
    pub fn write_arpa(&self, mut out: impl Write) -> io::Result<()> {
        check_spelling(self.vocabulary.ids().map(|id| self.vocabulary.bytes(id)))?;
        if self.header.unit == Unit::Letters {
            writeln!(out, "{}", super::LETTERS)?;
        }
        // A closed model has no `<unk>`, which is the first unigram.
        let closed = Walk::new(&self.levels[..1]).next()?.prob == Weight::NEVER;
        let skipped = |order| usize::from(order == 1 && closed);
        writeln!(out, "\\data\\")?;
        for (level, order) in self.levels.iter().zip(1..) {
            writeln!(out, "ngram {order}={}", level.words.len() - skipped(order))?;
        }
        let threads =
            if self.vocabulary.len() > LINES { rayon::current_num_threads().min(16) } else { 1 };
        let mut parts: Vec<Part> = (0..threads).map(|_| Part::default()).collect();
        for order in 1..=self.levels.len() {
            writeln!(out, "\n\\{order}-grams:")?;
            let mut walk = Walk::new(&self.levels[..order]);
            (0..skipped(order)).try_for_each(|_| walk.next().map(drop))?;
            while walk.remaining() > 0 {
                parts.iter_mut().try_for_each(|part| part.fill(&mut walk))?;
                match &mut parts[..] {
                    [only] => only.format(&self.vocabulary, order),
                    all => all.par_iter_mut().for_each(|part| part.format(&self.vocabulary, order)),
                }
                parts.iter().try_for_each(|part| out.write_all(&part.text))?;
            }
        }
        writeln!(out, "\n\\end\\")
    }
}

/// Goes through the n-grams of the last of some levels, keeping track of their first words.
struct Walk<'a> {
    levels: Vec<Place<'a>>,
    path: [WordId; MAX_ORDER],
}

struct Place<'a> {
    words: Cursor<'a, WordId>,
    nodes: Cursor<'a, Node>,
    leaves: Cursor<'a, Weight>,
    /// How many n-grams have been passed.
    passed: u32,
    /// Where the followers of the last one end.
    end: u32,
}

impl<'a> Walk<'a> {
    fn new(levels: &'a [LevelColumns]) -> Self {
        let place = |(depth, level): (usize, &'a LevelColumns)| Place {
            words: level.words.cursor(),
            // Where one context's followers end is in the next one's node.
            nodes: level
                .nodes
                .cursor_over(usize::from(depth + 1 < levels.len())..level.nodes.len()),
            leaves: level.leaves.cursor(),
            passed: 0,
            end: 0,
        };
        Self { levels: levels.iter().enumerate().map(place).collect(), path: Default::default() }
    }

    fn remaining(&self) -> usize {
        self.levels.last().map_or(0, |last| last.words.remaining())
    }

    #[inline]
    fn next(&mut self) -> io::Result<Node> {
        self.advance(self.levels.len() - 1)
    }

    fn advance(&mut self, depth: usize) -> io::Result<Node> {
        while depth > 0 && self.levels[depth].passed >= self.levels[depth - 1].end {
            self.levels[depth - 1].end = self.advance(depth - 1)?.first;
        }
        let level = &mut self.levels[depth];
        self.path[depth] = level.words.next()?;
        level.passed += 1;
        if level.leaves.remaining() == 0 {
            return level.nodes.next();
        }
        Ok(Node { prob: level.leaves.next()?, ..Node::default() })
    }
}

/// Some lines, as numbers and then as text.
#[derive(Default)]
struct Part {
    words: Vec<WordId>,
    nodes: Vec<Node>,
    text: Vec<u8>,
}

impl Part {
    fn fill(&mut self, walk: &mut Walk<'_>) -> io::Result<()> {
        self.words.clear();
        self.nodes.clear();
        for _ in 0..walk.remaining().min(LINES) {
            self.nodes.push(walk.next()?);
            push_start(&mut self.words, &walk.path, walk.levels.len());
        }
        Ok(())
    }

    fn format(&mut self, vocabulary: &Vocabulary, order: usize) {
        let (names, spans) = vocabulary.spans(&self.words);
        let text = &mut self.text;
        text.clear();
        for (node, first) in self.nodes.iter().zip((0..).step_by(order)) {
            push_weight(text, node.prob);
            for at in first..first + order {
                prefetch(names, spans.get(at + AHEAD).map_or(0, |ahead| ahead.0 as usize));
                let (start, end) = (spans[at].0 as usize, spans[at].1 as usize);
                text.push(if at == first { b'\t' } else { b' ' });
                match names.get(start..).and_then(<[u8]>::first_chunk::<16>) {
                    Some(chunk) if end.wrapping_sub(start) <= 16 => {
                        push_start(text, chunk, end - start)
                    }
                    _ => text.extend_from_slice(names.get(start..end).unwrap_or_default()),
                }
            }
            if node.backoff != Weight::ONE {
                text.push(b'\t');
                push_weight(text, node.backoff);
            }
            text.push(b'\n');
        }
    }
}

/// Appends the first `length` elements. A copy of fixed size needs no call and no branch.
#[inline]
fn push_start<T: Copy, const N: usize>(all: &mut Vec<T>, elements: &[T; N], length: usize) {
    all.extend_from_slice(elements);
    all.truncate(all.len() - N + length);
}

#[inline]
fn push_weight(text: &mut Vec<u8>, weight: Weight) {
    if weight == Weight::NEVER {
        return text.extend_from_slice(b"-99");
    }
    let mut units = weight.0.unsigned_abs();
    push_start(text, b"-", usize::from(weight.0 < 0));
    if units >= 10 * UNITS {
        text.extend_from_slice(itoa::Buffer::new().format(units / (10 * UNITS)).as_bytes());
        units %= 10 * UNITS;
    }
    let digits = eight_digits(units);
    let decimals = (DECIMALS - (digits >> 8 | 1).leading_zeros().saturating_sub(8) / 8) as usize;
    let ascii = u128::from(digits | 0x3030_3030_3030_3030);
    let number = ascii & 0xff | u128::from(b'.') << 8 | ascii >> 8 << 16;
    push_start(
        text,
        &number.to_le_bytes(),
        if units.is_multiple_of(UNITS) { 1 } else { 2 + decimals },
    );
}

/// The decimal digits of a number below 10⁸, one in each byte, the first in the lowest. Each line
/// halves every group of digits at once, dividing by multiplication.
#[inline]
fn eight_digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let high = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = high | (fours - 100 * high) << 16;
    let high = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    high | (twos - 10 * high) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_written_as_the_standard_library_would() {
        let spread = (0..20_000).map(|step: i32| step * 49_439);
        for units in spread.chain((0..9).map(|power| 10_i32.pow(power))).flat_map(|n| [n, -n]) {
            let mut text = Vec::new();
            push_weight(&mut text, Weight(units));
            assert_eq!(String::from_utf8(text).unwrap(), (f64::from(units) / 1e7).to_string());
        }
    }
}
