//! One vector pass that sorts a text's bytes into classes, so that readers step from one byte of
//! interest to the next without looking at those between.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};
use markov_core::io::words::space_mask;

use crate::Span;

/// The classes of 64 bytes, a bit for each byte.
#[derive(Clone, Copy, Default)]
struct Window {
    /// ASCII white space.
    spaces: u64,
    /// Tabs and newlines.
    separators: u64,
    /// All but white space and ASCII letters.
    marks: u64,
}

/// Storage for [`Scanned`], to be used again.
#[derive(Default)]
pub(super) struct Scanner(Vec<Window>);

/// A text of under 4 GiB with the classes of its bytes.
#[derive(Clone, Copy)]
pub(super) struct Scanned<'a> {
    pub(super) text: &'a str,
    pub(super) has_tabs: bool,
    windows: &'a [Window],
}

impl Scanner {
    pub(super) fn scan<'a>(&'a mut self, text: &'a str) -> Scanned<'a> {
        self.0.resize(text.len() / 64 + 1, Window::default());
        dispatch!(Level::new(), simd => classify_all(simd, text.as_bytes(), &mut self.0));
        let has_tabs = memchr::memchr(b'\t', text.as_bytes()).is_some();
        Scanned { text, has_tabs, windows: &self.0 }
    }
}

/// Spaces fill the last window, which always reaches past the text.
#[inline(always)]
fn classify_all<S: Simd>(simd: S, bytes: &[u8], windows: &mut [Window]) {
    let (whole, rest) = bytes.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (chunk, window) in whole.iter().chain([&last]).zip(windows) {
        let bytes = u8x64::from_slice(simd, chunk);
        let spaces = space_mask(bytes);
        let letters = between(bytes | 0x20, b'a', b'z');
        let separators = between(bytes, b'\t', b'\n');
        *window = Window { spaces, separators, marks: !(spaces | letters) };
    }
}

#[inline(always)]
fn between<S: Simd>(bytes: u8x64<S>, low: u8, high: u8) -> u64 {
    (bytes - low).simd_le(high - low).to_bitmask()
}

impl<'a> Scanned<'a> {
    /// Calls `each` with every run of bytes between ASCII white space, and with the number of ASCII
    /// letters that start it.
    #[inline(always)]
    pub(super) fn runs(self, range: Range<usize>, mut each: impl FnMut(Span, u32)) {
        // A run that the last window left open: its start, and its first mark so far.
        let mut open: Option<(u32, u32)> = None;
        for index in range.start / 64..range.end / 64 + 1 {
            let (window, base) = (self.windows[index], index * 64);
            let before = below(range.start.saturating_sub(base));
            let spaces = window.spaces | before | !below(range.end - base);
            let after_space = spaces << 1 | u64::from(open.is_none());
            let (mut starts, mut ends) = (!spaces & after_space, spaces & !after_space);
            let base = base as u32;
            let first_mark = |from: u32| match window.marks >> from {
                0 => u32::MAX,
                marks => base + from + marks.trailing_zeros(),
            };
            if let Some((start, mark)) = open {
                let (end, mark) = (base + ends.trailing_zeros(), mark.min(first_mark(0)));
                if ends == 0 {
                    open = Some((start, mark));
                    continue;
                }
                each(Span { start, end }, mark.min(end) - start);
                ends &= ends - 1;
            }
            while ends != 0 {
                let (start, end) = (starts.trailing_zeros(), ends.trailing_zeros());
                let letters = (window.marks >> start).trailing_zeros().min(end - start);
                each(Span { start: base + start, end: base + end }, letters);
                (starts, ends) = (starts & (starts - 1), ends & (ends - 1));
            }
            let start = starts.trailing_zeros();
            open = (starts != 0).then(|| (base + start, first_mark(start)));
        }
    }

    /// Appends the [`runs`](Self::runs) to `spans`, with no branch for each.
    #[inline]
    pub(super) fn push_runs(self, range: Range<usize>, spans: &mut Vec<Span>) {
        dispatch!(Level::new(), simd => self.push_edges(simd, range, spans));
    }

    /// Runs start and end in turn, so the places where white space does either are their spans.
    #[inline(always)]
    fn push_edges<S: Simd>(self, simd: S, range: Range<usize>, spans: &mut Vec<Span>) {
        let places = u8x64::from_fn(simd, |place| place as u8);
        let (mut count, mut after_space) = (2 * spans.len(), 1);
        for index in range.start / 64..range.end / 64 + 1 {
            let outside =
                below(range.start.saturating_sub(index * 64)) | !below(range.end - index * 64);
            let spaces = self.windows[index].spaces | outside;
            let edges = spaces ^ (spaces << 1 | after_space);
            let (low, high) = places.compress(mask8x64::from_bitmask(simd, edges)).widen();
            spans.extend_from_slice(&[Span::default(); 33]);
            let room = &mut bytemuck::cast_slice_mut::<_, u32>(spans)[count..][..64];
            for (room, places) in room.chunks_exact_mut(32).zip([low, high]) {
                let (low, high) = places.widen();
                (low + (index * 64) as u32).store_slice(&mut room[..16]);
                (high + (index * 64) as u32).store_slice(&mut room[16..]);
            }
            (count, after_space) = (count + edges.count_ones() as usize, spaces >> 63);
            spans.truncate(count.div_ceil(2));
        }
    }

    /// Whether there is ASCII white space in `field`.
    #[inline]
    pub(super) fn has_space(self, field: Span) -> bool {
        let Range { start, end } = field.range();
        (start / 64..end / 64 + 1).any(|index| {
            let within = !below(start.saturating_sub(index * 64)) & below(end - index * 64);
            self.windows[index].spaces & within != 0
        })
    }

    /// The tab-separated fields from `start` on.
    #[inline]
    pub(super) fn fields(self, start: usize) -> Fields<'a> {
        let bits = self.windows[start / 64].separators & !below(start % 64);
        Fields { scanned: self, start, index: start / 64, bits }
    }
}

/// The bits under bit `count`.
#[inline(always)]
fn below(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// A cursor over lines of tab-separated fields.
pub(super) struct Fields<'a> {
    scanned: Scanned<'a>,
    start: usize,
    index: usize,
    bits: u64,
}

impl Fields<'_> {
    /// Puts the next line's first fields in `row`, and counts all of its fields.
    #[inline(always)]
    pub(super) fn line(&mut self, row: &mut [Span]) -> usize {
        let (bytes, mut count) = (self.scanned.text.as_bytes(), 0);
        loop {
            let end = self.next_separator();
            if let Some(field) = row.get_mut(count) {
                *field = Span::new(self.start, end);
            }
            (self.start, count) = (bytes.len().min(end + 1), count + 1);
            if bytes.get(end) != Some(&b'\t') {
                return count;
            }
        }
    }

    /// Where the next line starts.
    #[inline]
    pub(super) fn position(&self) -> usize {
        self.start
    }

    #[inline(always)]
    fn next_separator(&mut self) -> usize {
        while self.bits == 0 {
            self.index += 1;
            match self.scanned.windows.get(self.index) {
                Some(window) => self.bits = window.separators,
                None => return self.scanned.text.len(),
            }
        }
        let position = self.index * 64 + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        position
    }
}

/// `field` without the ASCII white space around it.
#[inline(always)]
pub(super) fn trimmed(text: &str, field: Span) -> Span {
    let bytes = &text.as_bytes()[field.range()];
    if bytes.first().zip(bytes.last()).is_none_or(|(&first, &last)| first.min(last) > b' ') {
        return field;
    }
    let rest = bytes.trim_ascii_start();
    let start = field.end - rest.len() as u32;
    Span { start, end: start + rest.trim_ascii_end().len() as u32 }
}

#[cfg(test)]
mod tests {
    use markov_core::trellis::levels;
    use rand::RngExt;

    use super::*;

    #[test]
    fn every_kernel_finds_the_runs_of_any_range() {
        let (mut rng, mut scanner) = (markov_core::generator(1), Scanner::default());
        let random = |spaces| {
            (0..192).map(|_| if rng.random_bool(spaces) { ' ' } else { 'x' }).collect::<String>()
        };
        let texts = [0.0, 0.02, 0.3, 1.0].map(random);
        for text in texts.into_iter().chain(["x ".repeat(96), "\tx".repeat(96)]) {
            let (scanned, places) = (scanner.scan(&text), [0, 1, 62, 63, 64, 65, 128, 191, 192]);
            for range in places.iter().flat_map(|&start| places.map(|end| start..end.max(start))) {
                let mut expected = vec![Span::new(7, 9)];
                expected.extend(text[range.clone()].split_ascii_whitespace().map(|run| {
                    let start = run.as_ptr().addr() - text.as_ptr().addr();
                    Span::new(start, start + run.len())
                }));
                for level in levels() {
                    let mut spans = vec![Span::new(7, 9)];
                    dispatch!(level, simd => scanned.push_edges(simd, range.clone(), &mut spans));
                    assert_eq!(spans, expected, "{text:?} {range:?} {level:?}");
                }
            }
        }
    }
}
