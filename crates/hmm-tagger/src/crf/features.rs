//! What the model sees of a word, and of words side by side.
//!
//! Keys are saved in model files, so a change here needs a new format version.

use std::hint::select_unpredictable;

use super::profile::Profile;

/// How many words to each side a word's features can speak to.
pub(super) const REACH: usize = 2;
/// The positions that one word speaks to.
pub(super) const WINDOW: usize = 2 * REACH + 1;
/// A bound on the features of one word.
pub(super) const MAX_FEATURES: usize = 64;
/// The most features of one word that speak to all of its window.
pub(super) const FAR_FEATURES: usize = 3;
/// The most that speak to the next word on each side, and no further.
pub(super) const NEAR_FEATURES: usize = SHORT_SUFFIX + 1;
/// The number of features that join a word with its neighbours.
pub(super) const LINKS: usize = 8;

/// Longer words count as this long, and give no more trigrams.
const LONGEST: usize = 20;
/// A worker has dozens of spellings, so none holds on to a longer word whole.
const MOST_LETTERS: usize = 1024;
const LONGEST_PREFIX: usize = 4;
const LONGEST_SUFFIX: usize = 6;
/// Suffixes up to this long also speak to the neighbours, and are joined with the word's case.
const SHORT_SUFFIX: usize = 3;
const SHORTEST_STEM: usize = 3;
const STEMS: usize = 2;
/// How many lookups in the lexicon one word needs.
pub(super) const LEXICON_KEYS: usize = 2 + LONGEST_SUFFIX;

/// A feature's identity, or a hash of some letters. Its high bits are the best mixed.
pub(super) type Key = u64;

/// Extends a key by one part.
#[inline(always)]
pub(super) fn join(key: Key, part: impl Into<u64>) -> Key {
    (key.rotate_left(26) ^ part.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[derive(Clone, Copy)]
enum Template {
    Edge = 1,
    Exact,
    Folded,
    Shape,
    Length,
    Class,
    Familiarity,
    Share,
    FoldedShare,
    Suffix,
    CasedSuffix,
    Prefix,
    Trigram,
    StemEnding,
    StemClass,
    Link,
}

impl Template {
    #[inline(always)]
    fn of(self, value: impl Into<u64>) -> Key {
        join(join(0, self as u64), value)
    }
}

/// The only feature of the imaginary words before and after a sentence.
pub(super) fn edge() -> Key {
    Template::Edge.of(0_u8)
}

/// What links need to know of a word. The default is a sentence's edge.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    folded: u32,
    class: u32,
    top: u16,
    case: u8,
    sway: u8,
}

impl Summary {
    const SETTLED: u8 = 0;

    /// Whether the word is so sure of its state that it has no links.
    #[inline(always)]
    pub(super) fn is_settled(self) -> bool {
        self.sway == Self::SETTLED
    }

    /// How far the word's links can move its scores: 0 if it has none, 1 for most words, and 2 for
    /// a frequent one, which has learned strong links of its own.
    #[inline(always)]
    pub(super) fn sway(self) -> usize {
        usize::from(self.sway).min(2)
    }
}

/// The features that join the middle word with the others, and speak to it alone.
#[inline(always)]
pub(super) fn links(window: [Summary; WINDOW]) -> [Key; LINKS] {
    let [earlier, before, word, after, later] = window;
    let tops = |left: Summary, right: Summary| u32::from(left.top) << 16 | u32::from(right.top);
    let link = |number: u8, left: u32, right: u32| {
        join(Template::Link.of(number), u64::from(left) << 32 | u64::from(right))
    };
    let cases = u32::from_le_bytes([earlier.case, before.case, after.case, later.case]);
    [
        link(0, word.folded, before.folded),
        link(1, word.folded, after.folded),
        link(2, word.folded, before.top.into()),
        link(3, word.folded, after.top.into()),
        link(4, word.class, tops(earlier, before)),
        link(5, word.class, tops(after, later)),
        link(6, 0, tops(before, after)),
        link(7, word.case.into(), cases),
    ]
}

/// A word taken apart. It is reused from word to word.
#[derive(Clone, Default)]
pub(super) struct Spelling {
    /// Each letter in lower case, with every digit as 0, and the hash of those before it.
    letters: Vec<(char, Key)>,
    /// The word's key in the lexicon.
    pub(super) exact: Key,
    /// The key in the lexicon that it shares with its other casings.
    pub(super) folded: Key,
    shape: Key,
    case: u8,
}

impl Spelling {
    #[inline]
    pub(super) fn read(&mut self, word: &str) {
        if word.is_ascii() {
            self.read_letters(
                word.bytes().map(|byte| (byte.into(), ASCII[usize::from(byte & 0x7f)])),
            );
        } else {
            self.read_letters(word.chars().map(|letter| (letter, classify(letter))));
        }
    }

    #[inline(always)]
    fn read_letters(&mut self, letters: impl Iterator<Item = (char, Letter)> + Clone) {
        // Seeds that no letter can cancel.
        let (mut folded, mut exact) = (1 << 32, 2 << 32);
        let (mut shape, mut last, mut kinds) = (0, '\0', 0);
        self.letters.clear();
        for (letter, (lower, class, kind)) in letters.clone() {
            self.letters.push((lower, folded));
            (folded, exact) = (join(folded, lower), join(exact, letter));
            shape = select_unpredictable(class == last, shape, join(shape, class));
            (last, kinds) = (class, kinds | kind);
        }
        let first = letters.clone().next().map_or(0, |(_, (.., kind))| kind);
        (self.exact, self.folded, self.shape) = (exact, folded, shape);
        self.case = first << 4 | kinds & (LOWER | UPPER);
        if self.letters.len() > MOST_LETTERS {
            self.drop_middle();
        }
    }

    /// Frees the letters that no feature looks at.
    #[cold]
    fn drop_middle(&mut self) {
        self.letters.drain(LONGEST + 2..self.letters.len() - LONGEST_SUFFIX);
        self.letters.shrink_to(MOST_LETTERS);
    }

    /// An entry of `letters`, and whether there is one. Loops that go on past the word's end spare
    /// the processor a guess at its length.
    #[inline(always)]
    fn letter(&self, at: usize) -> ((char, Key), bool) {
        let is_present = at < self.letters.len();
        let first = self.letters.get(select_unpredictable(is_present, at, 0));
        (first.copied().unwrap_or_default(), is_present)
    }

    /// What its features need from the lexicon: the word, all its casings, and its possible stems
    /// from the longest down.
    #[inline(always)]
    pub(super) fn lexicon_keys(&self) -> [Key; LEXICON_KEYS] {
        let mut keys = [self.exact; LEXICON_KEYS];
        keys[1] = self.folded;
        for (size, key) in (1..).zip(&mut keys[2..]) {
            let cut = self.letters.len().saturating_sub(size);
            *key = self.letters.get(cut).map_or(0, |letter| letter.1);
        }
        keys
    }

    /// Gives `emit` each feature with its reach, which is how many words to each side it speaks to,
    /// and whether the word has it: a branch on that would have to wait for the lexicon.
    ///
    /// A word that the lexicon lacks has no features of its very own, unless it is to be `memorized`.
    #[inline(always)]
    pub(super) fn features(
        &self,
        [exact, folded, stems @ ..]: [Profile; LEXICON_KEYS],
        memorized: bool,
        mut emit: impl FnMut(Key, usize, bool),
    ) -> Summary {
        let case = self.case;
        let suffixes = self.spelling_features(&mut emit);
        self.stem_features(stems, suffixes, &mut emit);
        emit(Template::Exact.of(self.exact), 0, exact.is_known() | memorized);
        emit(Template::Folded.of(self.folded), REACH, folded.is_known() | memorized);
        let profile = if exact.is_known() { exact } else { folded };
        let familiarity = [exact.familiarity(), folded.familiarity(), case, 0];
        emit(Template::Familiarity.of(u32::from_le_bytes(familiarity)), 1, true);
        emit(Template::Class.of(profile.class()), REACH, true);
        for (share, pooled) in profile.shares().into_iter().zip(folded.shares()) {
            emit(Template::Share.of(share), 0, share != 0);
            emit(join(Template::FoldedShare.of(pooled), case), 0, pooled != 0);
        }
        let guess = u16::from_le_bytes([case, u8::MAX]);
        let (top, class) = if profile.is_known() {
            (profile.top(), profile.class())
        } else {
            (guess, guess.into())
        };
        let sway = u8::from(!exact.is_settled()) * (1 + u8::from(folded.is_frequent()));
        let folded = (self.folded >> 32) as u32;
        Summary { folded, class, top, case, sway }
    }

    /// Also gives the hashes of the suffixes, from the shortest.
    #[inline(always)]
    fn spelling_features(&self, emit: &mut impl FnMut(Key, usize, bool)) -> [Key; LONGEST_SUFFIX] {
        let letters = &*self.letters;
        emit(Template::Shape.of(self.shape), REACH, true);
        emit(Template::Length.of(letters.len().min(LONGEST) as u64), 0, true);
        let (mut suffix, mut suffixes) = (0, [0; LONGEST_SUFFIX]);
        for size in 1..LONGEST_SUFFIX + 1 {
            let ((letter, _), is_present) = self.letter(letters.len().wrapping_sub(size));
            suffix = join(suffix, letter);
            suffixes[size - 1] = suffix;
            emit(Template::Suffix.of(suffix), usize::from(size <= SHORT_SUFFIX), is_present);
            if size <= SHORT_SUFFIX {
                emit(join(Template::CasedSuffix.of(suffix), self.case), 0, is_present);
            }
        }
        for at in 0..LONGEST_PREFIX {
            let ((letter, before), is_present) = self.letter(at);
            emit(Template::Prefix.of(join(before, letter)), 0, is_present);
        }
        for three in letters.windows(3).take(LONGEST) {
            let packed =
                three.iter().fold(0, |packed, &(letter, _)| packed << 21 | u64::from(letter));
            emit(Template::Trigram.of(packed), 0, true);
        }
        suffixes
    }

    /// Describes the longest words in the lexicon that this one starts with.
    #[inline(always)]
    fn stem_features(
        &self,
        stems: [Profile; LONGEST_SUFFIX],
        endings: [Key; LONGEST_SUFFIX],
        emit: &mut impl FnMut(Key, usize, bool),
    ) {
        let longest_ending = self.letters.len().saturating_sub(SHORTEST_STEM).min(LONGEST_SUFFIX);
        let known =
            stems.iter().rev().fold(0_u32, |bits, stem| bits << 1 | u32::from(stem.is_known()));
        let mut left = known & ((1 << longest_ending) - 1);
        for _ in 0..STEMS {
            let at = (left.trailing_zeros() as usize).min(LONGEST_SUFFIX - 1);
            let (stem, size) = (stems[at], (at + 1).min(SHORT_SUFFIX) as u64);
            emit(join(Template::StemEnding.of(endings[at]), stem.top()), 0, left != 0);
            emit(join(Template::StemClass.of(stem.class()), size), 0, left != 0);
            left &= left.wrapping_sub(1);
        }
    }
}

const LOWER: u8 = 1;
const UPPER: u8 = 2;
const DIGIT: u8 = 4;
const OTHER: u8 = 8;

/// A letter's folded form, its class in a shape, and its kind.
type Letter = (char, char, u8);

/// What [`classify`] gives, without its branches.
const ASCII: [Letter; 128] = {
    let (mut table, mut byte) = ([('\0', '\0', OTHER); 128], 0_u8);
    while byte < 128 {
        table[byte as usize] = match byte as char {
            letter @ 'a'..='z' => (letter, 'x', LOWER),
            letter @ 'A'..='Z' => (letter.to_ascii_lowercase(), 'X', UPPER),
            '0'..='9' => ('0', '0', DIGIT),
            other => (other, other, OTHER),
        };
        byte += 1;
    }
    table
};

#[inline]
fn classify(letter: char) -> Letter {
    if letter.is_lowercase() {
        (letter, 'x', LOWER)
    } else if letter.is_uppercase() {
        (letter.to_lowercase().next().unwrap_or(letter), 'X', UPPER)
    } else if letter.is_numeric() {
        ('0', '0', DIGIT)
    } else if letter.is_alphabetic() {
        (letter, 'x', LOWER)
    } else {
        (letter, letter, OTHER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ascii_table_agrees_with_the_general_rule() {
        assert!((0..128).map(|byte| classify(char::from(byte))).eq(ASCII));
    }

    #[test]
    fn a_huge_word_keeps_its_features_but_not_its_room() {
        let features = |spelling: &Spelling| {
            let mut keys = spelling.lexicon_keys().to_vec();
            spelling.features([Profile(u32::MAX); LEXICON_KEYS], true, |key, _, _| keys.push(key));
            keys
        };
        let (mut spelling, word) = (Spelling::default(), "abcdefghijklmnopqrstuvwxyz");
        spelling.read(&word.repeat(2));
        let whole = features(&spelling);
        spelling.drop_middle();
        assert_eq!(features(&spelling), whole);
        spelling.read(&word.repeat(1000));
        assert!(spelling.letters.capacity() <= MOST_LETTERS);
    }

    #[test]
    fn the_richest_word_stays_within_the_bound() {
        let (mut spelling, mut counts) = (Spelling::default(), [0; REACH + 1]);
        spelling.read(&"a".repeat(100));
        spelling.features([Profile(u32::MAX); LEXICON_KEYS], true, |_, reach, is_present| {
            counts[reach] += usize::from(is_present)
        });
        assert!((40..MAX_FEATURES).contains(&counts.iter().sum()), "{counts:?}");
        assert_eq!(counts[1..], [NEAR_FEATURES, FAR_FEATURES]);
    }
}
