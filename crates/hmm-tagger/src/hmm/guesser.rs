//! P(tag given spelling), for unknown words and to smooth rare ones.
//!
//! The base is Brants's suffix model, kept apart for each [`Shape`]. Three clues then scale it,
//! each by how much likelier it makes a tag: the word's first letters, the tags of the same word
//! in another case, and the tag of a known stem with the ending that follows it.

use std::io;

use markov_core::Alphabet;
use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};

use crate::TagId;
use crate::model::Writer;
use crate::rows::{Rows, RowsView, StoredRows};
use crate::shape::{Shape, push_lowercase};
use crate::tally::{Tally, Weighted, likeliest, total};
use crate::word_table::{WordFinder, WordTable};

// These figures were chosen on the dev files of five corpora in four languages.

/// Words seen at most this often stand in for unknown ones.
pub(super) const RARE: f32 = 10.0;
/// The letters in the longest suffix, in a start, and in the longest ending after a stem.
const SUFFIX_LETTERS: usize = 7;
const START_LETTERS: usize = 4;
const ENDING_LETTERS: usize = 8;
const LEAST_STEM_BYTES: usize = 3;
/// A suffix or clue must come from more than one word.
const LEAST_WORDS: f32 = 1.5;
/// How many words' weight the shorter suffix, or the bare shape, has against a key's own counts.
const DOUBT: f32 = 3.0;
/// The most tags kept for one key, and the least weight of one beside the first.
const ROW_TAGS: usize = 16;
const LEAST_SHARE: f32 = 1e-3;
/// What a tag that only a clue names starts from, beside the least of the suffix's.
const UNLISTED: f32 = 0.3;

#[derive(Clone, Copy)]
enum Clue {
    Start,
    OtherCase,
    Stem,
}

impl Clue {
    /// Below 1 where the clue partly repeats what the suffix says.
    fn power(self) -> f32 {
        match self {
            Self::Start => 0.5,
            Self::OtherCase => 1.0,
            Self::Stem => 0.75,
        }
    }
}

/// Writes the keys of a word's suffixes and clues.
#[derive(Default)]
struct Keys {
    /// The word in lower case, then its shape, so that each suffix's key is a slice of it.
    marked: String,
    key: String,
}

impl Keys {
    #[inline]
    fn start(&mut self, word: &str) -> Shape {
        let shape = Shape::of(word);
        self.marked.clear();
        push_lowercase(&mut self.marked, word);
        self.marked.push(shape_mark(shape as u8));
        shape
    }

    /// From the shortest, of one letter.
    #[inline]
    fn suffixes(&self) -> impl Iterator<Item = &str> {
        let starts = self.marked.char_indices().rev().skip(1).take(SUFFIX_LETTERS);
        starts.map(|(start, _)| &self.marked[start..])
    }

    /// `tags_of` gives a known word's two commonest tags.
    #[inline]
    fn clues(
        &mut self,
        word: &str,
        tags_of: impl Fn(&str) -> Option<[TagId; 2]>,
        mut visit: impl FnMut(Clue, &str),
    ) {
        let (lower, mark) = self.marked.split_at(self.marked.len() - 1);
        let key = &mut self.key;
        let mut offer = |key: &mut String, clue: Clue, text: &str, tags: &[TagId]| {
            key.clear();
            key.extend([text, mark]);
            key.extend(tags.iter().filter_map(|&tag| char::from_u32(tag.into())));
            key.push(char::from(b'x' + clue as u8));
            visit(clue, key);
        };
        if let Some((end, _)) = lower.char_indices().nth(START_LETTERS) {
            offer(key, Clue::Start, &lower[..end], &[]);
        }
        key.clear();
        match lower.rsplit_once('-') {
            _ if lower != word => key.push_str(lower),
            Some((_, last)) => key.push_str(last),
            None => {
                let mut letters = lower.chars();
                key.extend(letters.next().into_iter().flat_map(char::to_uppercase));
                key.push_str(letters.as_str());
            }
        }
        if let Some(tags) = Some(&**key).filter(|&other| other != word).and_then(&tags_of) {
            offer(key, Clue::OtherCase, "", &tags);
        }
        let cuts = lower.char_indices().rev().take(ENDING_LETTERS).map(|(cut, _)| cut);
        let mut stems = cuts
            .take_while(|&cut| cut >= LEAST_STEM_BYTES)
            .filter_map(|cut| Some((cut, tags_of(&lower[..cut])?)));
        if let Some((cut, [tag, _])) = stems.next() {
            offer(key, Clue::Stem, &lower[cut..], &[tag]);
        }
    }
}

fn shape_mark(shape: u8) -> char {
    char::from(b'0' + shape)
}

pub(super) struct Guesser {
    /// The bare shapes come first, in their own order.
    keys: WordTable,
    /// For a shape or suffix, its tags' probabilities; for a clue, their factors.
    rows: StoredRows<Weighted>,
    /// P(tag given shape), for every shape and tag.
    by_shape: Array<f32>,
    /// Each known word's commonest tag, and its second or else the same again.
    word_tags: Array<[TagId; 2]>,
}

/// What a key stands for.
#[derive(Clone, Copy)]
enum Origin {
    Shape,
    Suffix { shorter: u32 },
    Clue(Clue, Shape),
}

impl Guesser {
    /// Learns from the rare words, each counted once.
    pub(super) fn new(words: &Alphabet, counts: &Rows<Weighted>, tags: usize) -> Self {
        let word_tags: Vec<_> =
            counts.iter().map(|row| [row[0].tag, row[1.min(row.len() - 1)].tag]).collect();
        let rare = counts.iter().map(total).fold(f32::INFINITY, f32::min).max(RARE);
        let mut names: Alphabet =
            (0..Shape::COUNT as u8).map(|shape| shape_mark(shape).to_string()).collect();
        let (mut origins, mut keys) = (vec![Origin::Shape; Shape::COUNT], Keys::default());
        let (mut uses, mut overall) = (Vec::new(), vec![0.01; tags]);
        for (word, row) in words.names().zip(counts.iter()).filter(|(_, row)| total(row) <= rare) {
            let (shape, scale) = (keys.start(word), total(row).recip());
            let shares = row.iter().map(|entry| Weighted::new(entry.tag, entry.weight * scale));
            shares.clone().for_each(|share| overall[share.tag.index()] += share.weight);
            let mut note = |name: &str, origin| {
                let key = names.intern(name);
                origins.resize(names.len(), origin);
                uses.extend(shares.clone().map(|share| (key, share)));
                key
            };
            let bare = note(&keys.marked[keys.marked.len() - 1..], Origin::Shape);
            keys.suffixes().fold(bare, |shorter, suffix| note(suffix, Origin::Suffix { shorter }));
            let tags_of = |word: &str| words.id(word).map(|word| word_tags[word as usize]);
            keys.clues(word, tags_of, |clue, key| _ = note(key, Origin::Clue(clue, shape)));
        }
        let sums = Tally::by_row(names.len(), tags, uses.iter().copied());
        let by_shape = shape_distributions(&sums, &overall);

        let (mut tally, mut rows, mut kept) = (Tally::new(tags), Rows::default(), Vec::new());
        let mut places = vec![0; names.len()];
        for (key, (sums, origin)) in sums.iter().zip(origins).enumerate() {
            let seen = total(sums);
            match origin {
                Origin::Shape => (0..)
                    .zip(&by_shape[key * tags..][..tags])
                    .for_each(|(tag, &p)| tally.add(TagId(tag), p)),
                _ if seen < LEAST_WORDS => continue,
                Origin::Suffix { shorter } => {
                    let doubt = DOUBT + sums.len() as f32;
                    tally.add_row(sums, 1.0 / (seen + doubt));
                    tally.add_row(rows.row(places[shorter as usize]), doubt / (seen + doubt));
                }
                Origin::Clue(clue, shape) => {
                    for &Weighted { tag, weight, .. } in sums {
                        let expected = DOUBT * by_shape[shape as usize * tags + tag.index()];
                        tally.add(tag, (1.0 + weight / expected).powf(clue.power()).min(1e9));
                    }
                }
            }
            places[key] = rows.len();
            rows.push(likeliest(tally.drain().as_slice(), ROW_TAGS, LEAST_SHARE).iter().copied());
            kept.push(names.name(key as u32));
        }
        Self {
            keys: WordTable::new(kept),
            rows: rows.stored(),
            by_shape: by_shape.into(),
            word_tags: word_tags.into(),
        }
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.keys.write(writer)?;
        self.rows.write(writer)?;
        writer.array(&self.by_shape)?;
        writer.array(&self.word_tags)
    }

    pub(super) fn read(
        reader: &mut ModelReader,
        words: usize,
        tags: usize,
    ) -> Result<Self, FileError> {
        let keys = WordTable::read(reader)?;
        let valid = |row: &[Weighted]| {
            (1..=ROW_TAGS).contains(&row.len()) && row.iter().all(|entry| entry.is_valid(tags))
        };
        let rows = StoredRows::read(reader, keys.len(), valid)?;
        let (by_shape, word_tags): (Array<f32>, Array<_>) = (reader.array()?, reader.array()?);
        let is_whole = keys.len() >= Shape::COUNT
            && by_shape.len() == Shape::COUNT * tags
            && word_tags.len() == words;
        if !is_whole || !by_shape.iter().all(|&p| p > 0.0 && p <= 1.0) {
            return Err(reader.invalid("the model of unknown words is misshapen"));
        }
        Ok(Self { keys, rows, by_shape, word_tags })
    }

    /// `words` numbers the words that it learned from.
    pub(super) fn guessing<'a>(&'a self, words: WordFinder<'a>) -> Guessing<'a> {
        let (keys, guess) = Default::default();
        let (by_shape, word_tags) = (&*self.by_shape, &*self.word_tags);
        Guessing {
            words,
            finder: self.keys.finder(),
            rows: self.rows.view(),
            by_shape,
            word_tags,
            keys,
            guess,
        }
    }
}

/// P(tag given shape), smoothed towards the tags of all rare words.
fn shape_distributions(sums: &Rows<Weighted>, overall: &[f32]) -> Vec<f32> {
    let all: f32 = overall.iter().sum();
    let distribution = |sums: &[Weighted]| {
        let mut row: Vec<_> = overall.iter().map(|count| count / all).collect();
        sums.iter().for_each(|entry| row[entry.tag.index()] += entry.weight);
        let sum: f32 = row.iter().sum();
        row.into_iter().map(move |weight| weight / sum)
    };
    sums.iter().take(Shape::COUNT).flat_map(distribution).collect()
}

/// A [`Guesser`] with its scratch space.
pub(super) struct Guessing<'a> {
    words: WordFinder<'a>,
    finder: WordFinder<'a>,
    rows: RowsView<'a, Weighted>,
    by_shape: &'a [f32],
    word_tags: &'a [[TagId; 2]],
    keys: Keys,
    guess: Vec<Weighted>,
}

impl Guessing<'_> {
    /// The word's shape, and weights in proportion to P(tag given spelling), of which there is at
    /// least one.
    pub(super) fn guess(&mut self, word: &str) -> (Shape, &mut [Weighted]) {
        let Self { words, finder, rows, by_shape, word_tags, keys, guess } = self;
        let shape = keys.start(word);
        let longest = keys.suffixes().map_while(|suffix| finder.get_str(suffix)).last();
        guess.clear();
        guess.extend(rows.get(longest.map_or(shape as usize, |key| key as usize)));
        let (least, tags) = (guess[guess.len() - 1].weight, by_shape.len() / Shape::COUNT);
        let tags_of = |word: &str| words.get_str(word).map(|word| word_tags[word as usize]);
        keys.clues(word, tags_of, |_, key| {
            for factor in finder.get_str(key).map_or(&[][..], |key| rows.get(key as usize)) {
                match guess.iter_mut().find(|entry| entry.tag == factor.tag) {
                    Some(entry) => entry.weight *= factor.weight,
                    None => {
                        let base = least.min(by_shape[shape as usize * tags + factor.tag.index()]);
                        guess.push(Weighted::new(factor.tag, base * UNLISTED * factor.weight));
                    }
                }
            }
        });
        (shape, guess)
    }
}
