//! Finding a word among the sorted followers of a context.
//!
//! Word numbers are spread evenly, so a word's number tells where it stands among its siblings,
//! give or take a little. Searches run side by side, a probe at a time, so that their waits for
//! memory overlap.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

use crate::WordId;

/// The node of an n-gram that is not there.
pub(crate) const ABSENT: u32 = u32::MAX;

/// How many searches run side by side.
pub(crate) const BATCH: usize = 128;

/// How far ahead of a loop its scattered reads are asked for.
pub(crate) const AHEAD: usize = 32;

/// How many words around an estimate are compared at once: a cache line of them.
const WINDOW: u32 = 16;

/// A search for `word` in `start..end`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Search {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) word: WordId,
}

impl Search {
    #[inline]
    fn is_wide(self) -> bool {
        self.end.saturating_sub(self.start) > WINDOW
    }

    /// Where the window around `estimate` starts. Few siblings often lie in one cache line, and
    /// then it keeps to that line.
    #[inline]
    fn window(self, estimate: u32) -> u32 {
        let earliest = self.start / WINDOW * WINDOW;
        estimate
            .saturating_sub(WINDOW / 2)
            .max(self.start)
            .min(self.end.saturating_sub(WINDOW).max(earliest))
    }
}

/// The last words of one order's n-grams, sorted within each context.
#[derive(Clone, Copy)]
pub(crate) struct Followers<'a> {
    words: &'a [WordId],
    /// The inverse of the vocabulary's size, with 31 fractional bits.
    step: i64,
}

impl<'a> Followers<'a> {
    #[inline]
    pub(crate) fn new(words: &'a [WordId], vocabulary: usize) -> Self {
        Self { words, step: (1 << 31) / vocabulary as i64 }
    }

    /// Gives the place that a search finds, or [`ABSENT`].
    #[inline]
    pub(crate) fn find(self, search: Search) -> u32 {
        let mut estimate = self.estimate(search, search.start, WordId(0));
        if search.is_wide() {
            estimate = self.refine(search, self.refine(search, estimate));
        }
        dispatch!(Level::new(), simd => self.settle(simd, search, search.window(estimate)))
    }

    /// Runs up to [`BATCH`] searches, and puts what [`find`](Self::find) gives into `found`.
    #[inline]
    pub(crate) fn find_all(self, searches: &[Search], found: &mut [u32]) {
        let (mut wide, mut count) = ([0_u16; BATCH + 1], 0);
        for (number, (&search, window)) in (0..).zip(searches.iter().zip(&mut *found)) {
            *window = search.window(search.start);
            wide[count] = number;
            count += usize::from(search.is_wide());
        }
        let wide = || wide[..count].iter().map(|&number| usize::from(number));
        for number in wide() {
            found[number] = self.estimate(searches[number], searches[number].start, WordId(0));
            prefetch(self.words, found[number] as usize);
        }
        for number in wide() {
            found[number] = self.refine(searches[number], found[number]);
            prefetch(self.words, found[number] as usize);
        }
        for number in wide() {
            found[number] = searches[number].window(self.refine(searches[number], found[number]));
        }
        for &window in &*found {
            prefetch(self.words, window as usize);
            prefetch(self.words, window as usize + WINDOW as usize - 1);
        }
        dispatch!(Level::new(), simd => for (&search, window) in searches.iter().zip(found) {
            *window = self.settle(simd, search, *window);
        });
    }

    /// Where the word should be, if `seen` stands at `at`.
    #[inline]
    fn estimate(self, Search { start, end, word }: Search, at: u32, seen: WordId) -> u32 {
        let share = (i64::from(word.0) - i64::from(seen.0)).wrapping_mul(self.step);
        let (start, end) = (i64::from(start), i64::from(end));
        (i64::from(at) + (share.wrapping_mul(end - start) >> 31)).min(end - 1).max(start) as u32
    }

    #[inline]
    fn refine(self, search: Search, at: u32) -> u32 {
        self.estimate(search, at, self.words.get(at as usize).copied().unwrap_or_default())
    }

    /// Looks in the window at `from`, and bisects where that does not settle it.
    #[inline(always)]
    fn settle<S: Simd>(self, simd: S, Search { start, end, word }: Search, from: u32) -> u32 {
        let window =
            self.words.get(from as usize..).and_then(<[_]>::first_chunk::<{ WINDOW as usize }>);
        if let Some(window @ [first, .., last]) = window {
            let words = u32x16::from_slice(simd, bytemuck::cast_slice(window));
            let equal = words.simd_eq(word.0).to_bitmask() as u32;
            let (skipped, left) = (start.saturating_sub(from), end.saturating_sub(from));
            let place = (equal & u32::MAX.wrapping_shl(skipped)).trailing_zeros();
            let none_before = (from <= start) | (*first <= word);
            let none_after = (left <= WINDOW) | (*last >= word);
            if none_before & none_after {
                return select_unpredictable(
                    place < left.min(WINDOW),
                    from.wrapping_add(place),
                    ABSENT,
                );
            }
        }
        let siblings = self.words.get(start as usize..end as usize).unwrap_or_default();
        siblings.binary_search(&word).map_or(ABSENT, |place| start + place as u32)
    }
}

/// Asks for `elements[index]` to be brought into the cache. Any index will do: it is held to the
/// table, since a hint at an unmapped page costs a walk of the page tables.
#[inline]
pub(crate) fn prefetch<T>(elements: &[T], index: usize) {
    prefetch_index::prefetch_index(elements, index.min(elements.len()));
}
