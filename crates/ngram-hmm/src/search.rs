//! Finding a word among the sorted followers of a context.
//!
//! Word numbers are spread evenly, so a word's number tells where it stands among its siblings,
//! give or take a little. Searches run side by side, a probe at a time, so that their waits for
//! memory overlap.

use crate::WordId;

/// The node of an n-gram that is not there.
pub(crate) const ABSENT: u32 = u32::MAX;

/// How many searches run side by side.
pub(crate) const BATCH: usize = 128;

/// How many words around an estimate are compared at once.
const WINDOW: usize = 16;

/// A search for `word` in `start..end`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Search {
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) word: WordId,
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
        if search.end.saturating_sub(search.start) as usize > WINDOW {
            estimate = self.refine(search, self.refine(search, estimate));
        }
        self.settle(search, estimate)
    }

    /// Runs up to [`BATCH`] searches, and puts what [`find`](Self::find) gives into `found`.
    #[inline]
    pub(crate) fn find_all(self, searches: &[Search], found: &mut [u32]) {
        let (mut wide, mut count) = ([0; BATCH + 1], 0);
        for (number, (&search, estimate)) in searches.iter().zip(&mut *found).enumerate() {
            *estimate = self.fetched(self.estimate(search, search.start, WordId(0)));
            wide[count] = number;
            count += usize::from(search.end.saturating_sub(search.start) as usize > WINDOW);
        }
        for _ in 0..2 {
            for &number in &wide[..count] {
                found[number] = self.fetched(self.refine(searches[number], found[number]));
            }
        }
        for (&search, estimate) in searches.iter().zip(found) {
            *estimate = self.settle(search, *estimate);
        }
    }

    #[inline]
    fn fetched(self, estimate: u32) -> u32 {
        prefetch(self.words, (estimate as usize).saturating_sub(WINDOW / 2));
        prefetch(self.words, estimate as usize + WINDOW / 2 - 1);
        estimate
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

    /// Looks around the estimate, and bisects where that does not settle it.
    #[inline]
    fn settle(self, Search { start, end, word }: Search, estimate: u32) -> u32 {
        let half = WINDOW as u32 / 2;
        let from = estimate.saturating_sub(half).min(end.saturating_sub(2 * half)).max(start);
        if let Some(window) = self.words.get(from as usize..).and_then(<[_]>::first_chunk::<WINDOW>)
        {
            let equal = window.iter().enumerate();
            let equal = equal.fold(0, |mask, (at, &other)| mask | u32::from(other == word) << at);
            let (place, left) = (equal.trailing_zeros(), end.saturating_sub(from));
            let none_before = (from == start) | (window[0] <= word);
            let none_after = (left <= 2 * half) | (window[WINDOW - 1] >= word);
            if none_before & none_after {
                let hit = place < left.min(2 * half);
                return std::hint::select_unpredictable(hit, from.wrapping_add(place), ABSENT);
            }
        }
        let siblings = self.words.get(start as usize..end as usize).unwrap_or_default();
        siblings.binary_search(&word).map_or(ABSENT, |place| start + place as u32)
    }
}

/// Asks for `elements[index]` to be brought into the cache. Any index will do.
#[inline]
#[expect(unsafe_code)]
pub(crate) fn prefetch<T>(elements: &[T], index: usize) {
    let address = elements.as_ptr().wrapping_add(index.min(elements.len()));
    // SAFETY: a prefetch is a hint that reads nothing and cannot fault, and every processor of
    // these two families has it. Scoring spends most of its time waiting for memory without it.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
