//! A corpus as the rows of weights that speak to each token.

use std::ops::Range;

use foldhash::HashMap;

use super::profiles::{NO_PART, Profiles, part_of};
use crate::Corpus;
use crate::crf::features::{self, Key, LINKS, REACH, Spelling, Summary, WINDOW};
use crate::rows::Rows;

/// The row that stands for none. It stays zero.
pub(super) const NO_ROW: u32 = 0;
/// A feature met fewer times than this is left out.
const LEAST_COUNT: u32 = 2;
/// A feature met fewer times than this speaks to its own word alone.
const LEAST_COUNT_TO_REACH: u32 = 4;
/// A corpus of fewer tokens has no feature to spare, and its words are learned by heart.
const SMALL_CORPUS: usize = 10_000;

/// A feature and its rows, which are adjacent, in the order of the words that they speak to.
#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub(super) key: Key,
    pub(super) count: u32,
    first_row: u32,
    row_count: u8,
    /// How many words to each side it would speak to, were it common enough.
    pub(super) reach: u8,
    pub(super) is_link: bool,
}

impl Feature {
    pub(super) fn rows(&self) -> Range<usize> {
        self.first_row as usize..self.first_row as usize + usize::from(self.row_count)
    }
}

/// The features of a training corpus, in the order of first mention.
#[derive(Default)]
pub(super) struct Features {
    numbers: HashMap<Key, u32>,
    list: Vec<Feature>,
    /// The number of rows, once they are given out. No feature is added after that.
    pub(super) rows: usize,
}

impl Features {
    /// Those that have rows.
    pub(super) fn iter(&self) -> impl Iterator<Item = &Feature> {
        self.list.iter().filter(|feature| feature.row_count > 0)
    }

    fn is_closed(&self) -> bool {
        self.rows > 0
    }

    /// Counts a feature, and gives its number.
    #[inline]
    fn mention(&mut self, feature: Feature) -> u32 {
        if self.is_closed() {
            return self.numbers.get(&feature.key).copied().unwrap_or(u32::MAX);
        }
        let number = *self.numbers.entry(feature.key).or_insert_with(|| {
            self.list.push(Feature { count: 0, ..feature });
            self.list.len() as u32 - 1
        });
        let count = &mut self.list[number as usize].count;
        *count = count.saturating_add(feature.count);
        number
    }

    /// Gives rows to the features that are common enough to learn from.
    fn close(&mut self, keeps_all: bool) {
        self.rows = NO_ROW as usize + 1;
        for feature in &mut self.list {
            feature.row_count = match feature.count {
                ..LEAST_COUNT if !keeps_all => 0,
                ..LEAST_COUNT_TO_REACH if !keeps_all => 1,
                _ => 2 * feature.reach + 1,
            };
            feature.first_row = self.rows as u32;
            self.rows += usize::from(feature.row_count);
        }
    }

    fn rows_of(&self, number: u32) -> Range<usize> {
        self.list.get(number as usize).map_or(0..0, Feature::rows)
    }
}

/// A word as one part of the corpus sees it.
struct View {
    word: u32,
    part: usize,
    tokens: u32,
}

/// Sentences, ready to be scored.
pub(super) struct Examples {
    /// Each token's view, from 1. View 0 is a sentence's edge.
    views: Vec<u32>,
    /// The rows of each view for each place in the window.
    rows: Rows<u32>,
    /// The rows of each token's links.
    links: Vec<[u32; LINKS]>,
}

impl Examples {
    /// The first corpus that `features` meets is the one to train on, and chooses them.
    pub(super) fn new(corpus: &Corpus, profiles: &Profiles, features: &mut Features) -> Self {
        let (is_new_text, is_small) = (features.is_closed(), corpus.token_count() < SMALL_CORPUS);
        let (views, distinct) = views(corpus, is_new_text);
        let mut mention = |key, reach: usize, count, is_link| {
            let (reach, first_row, row_count) = (reach as u8, NO_ROW, 0);
            features.mention(Feature { key, count, first_row, row_count, reach, is_link })
        };

        let (mut numbers, mut summaries) = (Rows::default(), vec![Summary::default()]);
        numbers.push([mention(features::edge(), REACH, u32::MAX, false)]);
        let (mut spelling, mut own) = (Spelling::default(), Vec::new());
        for View { word, part, tokens } in distinct {
            spelling.read(corpus.words.name(word));
            let emit = |key, reach, is_present: bool| {
                own.extend(is_present.then(|| mention(key, reach, tokens, false)))
            };
            let known = spelling.lexicon_keys().map(|key| profiles.get(key, part));
            summaries.push(spelling.features(known, is_small, emit));
            numbers.push(own.drain(..));
        }
        let mut links = vec![[u32::MAX; LINKS]; views.len()];
        for sentence in corpus.ranges() {
            for at in sentence.clone() {
                let window = window(&views, &sentence, at).map(|view| summaries[view]);
                if !window[REACH].is_settled() {
                    links[at] = features::links(window).map(|key| mention(key, 0, 1, true));
                }
            }
        }
        if !is_new_text {
            features.close(is_small);
        }

        for link in links.as_flattened_mut() {
            *link = features.rows_of(*link).next().map_or(NO_ROW, |row| row as u32);
        }
        let (mut rows, mut places) = (Rows::default(), [const { Vec::new() }; WINDOW]);
        for view in numbers.iter() {
            for rows in view.iter().map(|&number| features.rows_of(number)) {
                let places = &mut places[REACH - rows.len() / 2..];
                places.iter_mut().zip(rows).for_each(|(place, row)| place.push(row as u32));
            }
            places.iter_mut().for_each(|place| rows.push(place.drain(..)));
        }
        Self { views, rows, links }
    }

    /// The lists of rows that speak to the token `at`.
    #[inline(always)]
    pub(super) fn rows(&self, sentence: &Range<usize>, at: usize) -> [&[u32]; WINDOW + 1] {
        let (views, mut lists) =
            (window(&self.views, sentence, at), [&self.links[at][..]; WINDOW + 1]);
        for place in 0..WINDOW {
            lists[place] = self.rows.row(views[WINDOW - 1 - place] * WINDOW + place);
        }
        lists
    }
}

/// Each token's view, and the distinct views.
fn views(corpus: &Corpus, is_new_text: bool) -> (Vec<u32>, Vec<View>) {
    let (mut views, mut distinct) = (Vec::with_capacity(corpus.token_count()), Vec::<View>::new());
    let mut latest = vec![usize::MAX; corpus.words.len()];
    for sentence in corpus.ranges() {
        let part = if is_new_text { NO_PART } else { part_of(corpus, &sentence) };
        for &word in &corpus.tokens[sentence] {
            let view = &mut latest[word as usize];
            if distinct.get(*view).is_none_or(|view| view.part != part) {
                *view = distinct.len();
                distinct.push(View { word, part, tokens: 0 });
            }
            distinct[*view].tokens += 1;
            views.push(*view as u32 + 1);
        }
    }
    (views, distinct)
}

#[inline(always)]
fn window(views: &[u32], sentence: &Range<usize>, at: usize) -> [usize; WINDOW] {
    std::array::from_fn(|place| {
        let at = (at + place).wrapping_sub(REACH);
        if sentence.contains(&at) { views[at] as usize } else { 0 }
    })
}
