//! The lexicon of a corpus, whole and without each of its parts.

use std::ops::Range;

use foldhash::HashMap;

use crate::Corpus;
use crate::crf::features::{Key, Spelling};
use crate::crf::profile::Profile;
use crate::rows::Rows;

/// A training word's lexicon features come from the other parts of the corpus, so that they are
/// as often missing or misleading as they will be on new text.
const PARTS: usize = 10;
/// The part to leave out in order to leave out nothing.
pub(super) const NO_PART: usize = PARTS;

/// Parts are contiguous, since the words of one document resemble each other.
pub(super) fn part_of(corpus: &Corpus, sentence: &Range<usize>) -> usize {
    sentence.start * PARTS / corpus.token_count()
}

/// Each key's profile without each part, and then with all.
pub(super) struct Profiles {
    numbers: HashMap<Key, u32>,
    profiles: Vec<[Profile; PARTS + 1]>,
}

impl Profiles {
    /// `states` has each token's state.
    pub(super) fn new(corpus: &Corpus, states: &[u8]) -> Self {
        let (mut spelling, mut numbers) = (Spelling::default(), HashMap::default());
        let spell = |word| {
            spelling.read(word);
            [spelling.exact, spelling.folded].map(|key| {
                let next = numbers.len() as u32;
                *numbers.entry(key).or_insert(next)
            })
        };
        let keys: Vec<_> = corpus.words.names().map(spell).collect();
        let sightings = corpus.ranges().flat_map(|sentence| {
            let (keys, part) = (&keys, part_of(corpus, &sentence) as u8);
            sentence.flat_map(move |at| {
                keys[corpus.tokens[at] as usize].map(|key| (key, (states[at], part)))
            })
        });
        let profiles = Rows::grouped(numbers.len(), sightings).iter().map(jackknife).collect();
        Self { numbers, profiles }
    }

    #[inline]
    pub(super) fn get(&self, key: Key, left_out: usize) -> Profile {
        self.numbers
            .get(&key)
            .map_or_else(Profile::default, |&number| self.profiles[number as usize][left_out])
    }

    /// Each key with its profile in the whole corpus, in no fixed order.
    pub(super) fn whole(&self) -> impl Iterator<Item = (Key, Profile)> {
        self.numbers.iter().map(|(&key, &number)| (key, self.profiles[number as usize][NO_PART]))
    }
}

/// Takes the state and part of each of a word's tokens, in the order of the parts.
fn jackknife(sightings: &[(u8, u8)]) -> [Profile; PARTS + 1] {
    let mut counts = Vec::<(u8, u32)>::new();
    for &(state, _) in sightings {
        match counts.iter_mut().find(|entry| entry.0 == state) {
            Some(entry) => entry.1 += 1,
            None => counts.push((state, 1)),
        }
    }
    let (mut profiles, mut rest) = ([Profile::new(&mut counts); PARTS + 1], Vec::new());
    for part in sightings.chunk_by(|a, b| a.1 == b.1) {
        rest.clone_from(&counts);
        for &(state, _) in part {
            rest.iter_mut().filter(|entry| entry.0 == state).take(1).for_each(|entry| entry.1 -= 1);
        }
        profiles[usize::from(part[0].1)] = Profile::new(&mut rest);
    }
    profiles
}
