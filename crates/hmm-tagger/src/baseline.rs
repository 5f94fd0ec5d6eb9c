//! Each word's most frequent tag.

use std::io;

use markov_core::Alphabet;
use markov_core::io::FileError;
use markov_core::model_file::ModelReader;
use markov_core::trellis::Trellis;

use crate::allowed::Allowed;
use crate::model::{Decoder, Model, TagTrellis, Writer};
use crate::rows::{Rows, RowsView, StoredRows};
use crate::search::Search;
use crate::tally::{Tally, Weighted, total};
use crate::word_table::{WordFinder, WordTable};
use crate::{Score, TagError, TagId, Words};

/// How many tags an unknown word may take.
const UNKNOWN_TAGS: usize = 16;

/// The weight of a legal tag that the word never had.
const UNSEEN: f32 = 1e-6;

/// P(tag given word).
pub(crate) struct Baseline {
    pub(crate) words: WordTable,
    /// Each word's tags with their probabilities, the best first; then those of unknown words.
    pub(crate) rows: StoredRows<Weighted>,
}

impl Baseline {
    /// `counts` has each word's tags, the commonest first.
    pub(crate) fn new(
        words: &Alphabet,
        counts: &Rows<Weighted>,
        tags: usize,
        unknown_tag: Option<TagId>,
    ) -> Self {
        let least = counts.iter().map(total).fold(f32::INFINITY, f32::min);
        let mut tally = Tally::new(tags);
        counts
            .iter()
            .filter(|row| total(row) < least + 0.5)
            .for_each(|row| tally.add_row(row, 1.0));
        let rare = tally.drain().take(UNKNOWN_TAGS).collect();
        let unknown = unknown_tag.map_or(rare, |tag| vec![Weighted::new(tag, 1.0)]);
        let rows = counts.iter().chain([&*unknown]).map(|row| {
            let sum = total(row);
            row.iter().map(move |entry| Weighted::new(entry.tag, entry.weight / sum))
        });
        Self { words: WordTable::new(words.names()), rows: rows.collect::<Rows<_>>().stored() }
    }

    /// Raises each row's first probability to its share of right answers in `scores`, at the cost
    /// of the others. One more answer, right with the old probability, steadies rare words.
    pub(crate) fn raise_best(&mut self, scores: &[Score]) {
        let rows = self.rows.iter().zip(scores).map(|(row, score)| {
            let old = f64::from(row[0].weight);
            let new = old.max((score.correct as f64 + old) / (score.tokens + 1) as f64);
            let scale = (1.0 - new) / (1.0 - old);
            let rest = row[1..].iter().map(move |entry| {
                Weighted::new(entry.tag, (entry.weight * scale as f32).max(f32::MIN_POSITIVE))
            });
            [Weighted::new(row[0].tag, new as f32)].into_iter().chain(rest)
        });
        self.rows = rows.collect::<Rows<_>>().stored();
    }

    pub(crate) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        let words = WordTable::read(reader)?;
        let valid = |row: &[Weighted]| {
            (1..=tags).contains(&row.len()) && row.iter().all(|entry| entry.is_valid(tags))
        };
        Ok(Self { rows: StoredRows::read(reader, words.len() + 1, valid)?, words })
    }

    pub(crate) fn chooser(&self) -> Chooser<'_> {
        Chooser { words: self.words.finder(), rows: self.rows.view(), choices: Choices::default() }
    }
}

impl Model for Baseline {
    fn decoder(&self) -> Box<dyn Decoder + '_> {
        Box::new(self.chooser())
    }

    fn knows(&self, word: &str) -> bool {
        self.words.get_str(word).is_some()
    }

    fn facts(&self) -> Vec<(&'static str, usize)> {
        vec![("words", self.words.len())]
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.words.write(writer)?;
        self.rows.write(writer)
    }
}

pub(crate) struct Chooser<'a> {
    pub(crate) words: WordFinder<'a>,
    pub(crate) rows: RowsView<'a, Weighted>,
    pub(crate) choices: Choices,
}

impl<'a> Chooser<'a> {
    #[inline]
    fn row(&self, word: Option<u32>) -> &'a [Weighted] {
        self.rows.get(word.map_or(self.rows.len() - 1, |word| word as usize))
    }

    /// Adds the choices of the next word, the best first.
    #[inline]
    pub(crate) fn push(&mut self, word: Option<u32>, legal: Option<&[TagId]>) {
        let row = self.row(word);
        let Some(legal) = legal else { return self.choices.0.push(row.iter().copied()) };
        let seen = row.iter().copied().filter(|entry| legal.contains(&entry.tag));
        let unseen = legal.iter().filter(|&&tag| row.iter().all(|entry| entry.tag != tag));
        self.choices.0.push(seen.chain(unseen.map(|&tag| Weighted::new(tag, UNSEEN))));
    }

    fn choose(&mut self, words: Words<'_>, allowed: &Allowed) {
        self.choices.0.clear();
        (0..words.len()).for_each(|at| self.push(self.words.get(words, at), allowed.at(at)));
    }
}

impl Decoder for Chooser<'_> {
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        if allowed.is_free() {
            tags.extend((0..words.len()).map(|at| self.row(self.words.get(words, at))[0].tag));
        } else {
            self.choose(words, allowed);
            tags.extend(self.choices.0.iter().map(|row| row[0].tag));
        }
        Ok(())
    }

    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError> {
        self.choose(words, allowed);
        search.run(words, &self.choices)
    }
}

/// The trellis of words whose tags do not depend on one another.
#[derive(Default)]
pub(crate) struct Choices(pub(crate) Rows<Weighted>);

impl Trellis for Choices {
    type Score = f64;

    fn columns(&self) -> usize {
        self.0.len()
    }

    fn width(&self, column: usize) -> usize {
        self.0.row(column).len()
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        (0..self.width(column))
            .for_each(|to| self.arcs_into(column, to, |from, score| visit(from, to, score)));
    }

    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        let score = self.emission(column, 0, to);
        (0..self.sources(column)).for_each(|from| visit(from, score));
    }

    fn weights(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) -> f64 {
        for (to, choice) in self.0.row(column).iter().enumerate() {
            (0..self.sources(column)).for_each(|from| visit(from, to, choice.weight.into()));
        }
        0.0
    }
}

impl TagTrellis for Choices {
    fn tag(&self, column: usize, state: usize) -> TagId {
        self.0.row(column)[state].tag
    }

    fn emission(&self, column: usize, _from: usize, to: usize) -> f64 {
        f64::from(self.0.row(column)[to].weight).ln()
    }
}
