//! The tags that each word can take, with log P(word given tag).

use std::io;

use markov_core::Alphabet;
use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};

use super::Symbol;
use super::guesser::{Guesser, Guessing};
use super::neighbours::Neighbours;
use crate::allowed::Allowed;
use crate::model::Writer;
use crate::rows::{Rows, RowsView, StoredRows};
use crate::shape::Shape;
use crate::tally::{Tally, Weighted, likeliest, sort, total};
use crate::word_table::{WordFinder, WordTable};
use crate::{Corpus, TagId, Words};

/// The most tags that one word may take, which bounds the work of a step.
pub(super) const MAX_CANDIDATES: usize = 32;

/// How many tokens' weight the guess from spelling has against a known word's own counts.
const GUESS_WEIGHT: f32 = 0.5;

/// A tag is no candidate if its probability, beside the word's likeliest, is below this.
const KNOWN_SHARE: f32 = 0.003;
const UNKNOWN_SHARE: f32 = 0.005;
const UNKNOWN_CANDIDATES: usize = 8;

/// How far a legal tag that the model would not have considered lies below the others.
const UNSEEN: f32 = -3.0;

/// A tag that a word can take.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub(super) symbol: Symbol,
    /// log P(word given tag).
    pub(super) score: f32,
    /// Its row of [`Neighbours`].
    pub(super) row: u32,
}

impl Candidate {
    /// The only candidate of the start and of the end.
    pub(super) const BOUNDARY: Self = Self { symbol: Symbol::BOUNDARY, score: 0.0, row: 0 };

    /// The only candidate of a word that has none, so that no column is empty.
    const IMPOSSIBLE: Self = Self { score: f32::NEG_INFINITY, ..Self::BOUNDARY };
}

/// How counts become emissions.
#[derive(Clone, Copy)]
pub(super) enum Estimate<'a> {
    /// Words may take tags that they never had, and depend on their neighbours in this corpus.
    Smoothed(&'a Corpus),
    /// C(word, tag) / C(tag); an unknown word is impossible.
    Counted,
    /// Every tag of a word has the same weight, and unknown words are guessed.
    Flat,
}

pub(super) struct Emissions {
    pub(super) words: WordTable,
    /// Each word's candidates, the likeliest first.
    candidates: StoredRows<Candidate>,
    guesser: Option<Guesser>,
    /// 1 / C(tag), which turns a word's counts into P(word given tag).
    scales: Array<f32>,
    pub(super) neighbours: Neighbours,
}

impl Emissions {
    /// `counts` has each word's tags, the commonest first.
    pub(super) fn new(
        words: &Alphabet,
        counts: &Rows<Weighted>,
        tags: usize,
        estimate: Estimate<'_>,
    ) -> Self {
        let mut totals = vec![0.0; tags];
        counts
            .items()
            .iter()
            .for_each(|entry| totals[entry.tag.index()] += f64::from(entry.weight));
        let scales: Vec<_> = totals.iter().map(|total| total.max(1e-3).recip() as f32).collect();
        let table = WordTable::new(words.names());
        let guesser =
            (!matches!(estimate, Estimate::Counted)).then(|| Guesser::new(words, counts, tags));
        let candidate = |entry: Weighted, row| {
            let score = (f64::from(entry.weight) / totals[entry.tag.index()]).ln() as f32;
            Candidate {
                symbol: Symbol::of(entry.tag),
                score: if matches!(estimate, Estimate::Flat) { 0.0 } else { score },
                row,
            }
        };
        let (neighbours, candidates): (_, Rows<_>) =
            if let (Estimate::Smoothed(corpus), Some(guesser)) = (estimate, &guesser) {
                let (neighbours, own_rows) = Neighbours::new(corpus, counts);
                let (mut guessing, mut tally, mut candidates) =
                    (guesser.guessing(table.finder()), Tally::new(tags), Rows::default());
                for ((word, counts), own_rows) in
                    words.names().zip(counts.iter()).zip(own_rows.iter())
                {
                    let (shape, guess) = guessing.guess(word);
                    let (seen, doubt) = (total(counts), GUESS_WEIGHT);
                    tally.add_row(counts, seen / (seen + doubt));
                    tally.add_row(guess, seen * doubt / (seen + doubt) / total(guess));
                    let row = |tag| {
                        let own = counts.iter().position(|entry| entry.tag == tag);
                        own.map_or_else(
                            || neighbours.shared_row(shape, tag),
                            |place| own_rows[place],
                        )
                    };
                    let smoothed = tally.drain();
                    let likely = likeliest(smoothed.as_slice(), MAX_CANDIDATES, KNOWN_SHARE);
                    candidates.push(likely.iter().map(|&entry| candidate(entry, row(entry.tag))));
                }
                (neighbours, candidates)
            } else {
                let rows = counts
                    .iter()
                    .map(|row| row.iter().take(MAX_CANDIDATES).map(|&entry| candidate(entry, 0)));
                (Neighbours::none(tags), rows.collect())
            };
        Self {
            words: table,
            candidates: candidates.stored(),
            guesser,
            scales: scales.into(),
            neighbours,
        }
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.words.write(writer)?;
        self.neighbours.write(writer)?;
        self.candidates.write(writer)?;
        writer.array(&self.scales)?;
        writer.value(&self.guesser.is_some())?;
        self.guesser.iter().try_for_each(|guesser| guesser.write(writer))
    }

    pub(super) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        let (words, neighbours) = (WordTable::read(reader)?, Neighbours::read(reader, tags)?);
        let rows = neighbours.rows();
        let is_valid = |it: &Candidate| {
            (1..=tags).contains(&it.symbol.index())
                && it.score.abs() < 1e4
                && (it.row as usize) < rows
        };
        let valid = |row: &[Candidate]| {
            (1..=MAX_CANDIDATES).contains(&row.len()) && row.iter().all(is_valid)
        };
        let (candidates, scales): (_, Array<f32>) =
            (StoredRows::read(reader, words.len(), valid)?, reader.array()?);
        if scales.len() != tags || !scales.iter().all(|scale| (1e-12..1e4).contains(scale)) {
            return Err(reader.invalid("the tags' counts are misshapen"));
        }
        let guesser = reader
            .value::<bool>()?
            .then(|| Guesser::read(reader, words.len(), tags))
            .transpose()?;
        Ok(Self { words, candidates, guesser, scales, neighbours })
    }

    pub(super) fn lookup(&self) -> Lookup<'_> {
        let words = self.words.finder();
        let guessing = self.guesser.as_ref().map(|guesser| guesser.guessing(words));
        Lookup {
            emissions: self,
            words,
            known: self.candidates.view(),
            guessing,
            guessed: Vec::new(),
        }
    }
}

/// Finds the candidates of a sentence's words.
pub(super) struct Lookup<'a> {
    emissions: &'a Emissions,
    words: WordFinder<'a>,
    known: RowsView<'a, Candidate>,
    guessing: Option<Guessing<'a>>,
    guessed: Vec<Candidate>,
}

impl Lookup<'_> {
    /// Adds a row to `rows` for each word.
    #[inline]
    pub(super) fn extend(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        rows: &mut Rows<Candidate>,
    ) {
        for position in 0..words.len() {
            let legal = allowed.at(position);
            let candidates = match self.words.get(words, position) {
                Some(word) => self.known.get(word as usize),
                None => {
                    self.guess(words.get(position), legal.is_some());
                    &self.guessed
                }
            };
            match legal {
                None => rows.push(candidates.iter().copied()),
                Some(legal) => self.push_legal(words.get(position), candidates, legal, rows),
            }
        }
    }

    /// Scores an unknown word as if it had been seen once, its tags shared out by the guess. Where
    /// its tags are limited anyway, unlikely ones are kept.
    fn guess(&mut self, word: &str, is_limited: bool) {
        self.guessed.clear();
        let Some(guessing) = &mut self.guessing else {
            return self.guessed.extend((!is_limited).then_some(Candidate::IMPOSSIBLE));
        };
        let (shape, guess) = guessing.guess(word);
        let (Emissions { scales, neighbours, .. }, sum) = (self.emissions, total(guess));
        sort(guess);
        let open =
            if is_limited { guess } else { likeliest(guess, UNKNOWN_CANDIDATES, UNKNOWN_SHARE) };
        self.guessed.extend(open.iter().map(|&Weighted { tag, weight, .. }| {
            let score = (weight / sum * scales[tag.index()]).max(f32::MIN_POSITIVE).ln();
            Candidate { symbol: Symbol::of(tag), score, row: neighbours.shared_row(shape, tag) }
        }));
    }

    /// Without smoothing, a tag that the word never had is taken only if there is no other.
    fn push_legal(
        &self,
        word: &str,
        candidates: &[Candidate],
        legal: &[TagId],
        rows: &mut Rows<Candidate>,
    ) {
        let seen = candidates.iter().copied().filter(|it| legal.contains(&it.symbol.tag()));
        let least = seen.clone().map(|it| it.score).reduce(f32::min);
        let unseen =
            legal.iter().filter(|&&tag| candidates.iter().all(|it| it.symbol.tag() != tag));
        let unseen =
            unseen.filter(|_| self.guessing.is_some() || least.is_none()).map(|&tag| Candidate {
                symbol: Symbol::of(tag),
                score: least.map_or(0.0, |least| least + UNSEEN),
                row: self.emissions.neighbours.shared_row(Shape::of(word), tag),
            });
        rows.push(seen.chain(unseen).take(MAX_CANDIDATES));
    }
}
