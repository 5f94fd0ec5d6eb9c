//! How a word depends on the tags beside its own.
//!
//! P(word given previous tag, tag) is P(word given tag) times the ratio of P(previous tag given
//! word, tag) to P(previous tag given tag). A like ratio makes the next tag depend on the word.
//! Both are smoothed towards those of the word's shape, which unknown words use.

use std::io;

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};

use super::Symbol;
use super::guesser::RARE;
use crate::model::Writer;
use crate::rows::Rows;
use crate::shape::Shape;
use crate::tally::Weighted;
use crate::{Corpus, TagId};

/// Neighbours are told apart up to this many; all rarer tags share the last class.
const MAX_CLASSES: usize = 64;

/// A ratio's logarithm is stored in steps of this size.
const STEP: f64 = 1.0 / 16.0;

/// The two sides are not independent, so each ratio is raised to this power.
const POWER: f32 = 0.8;

/// How often a word must have a tag to get a row of its own.
const LEAST_COUNT: f32 = 3.0;

/// How far the counts of a shape and of a word are drawn towards the more general ones.
const SHAPE_CAUTION: f32 = 15.0;
const WORD_CAUTION: f32 = 5.0;

/// The most that [`Ratios::between`] can give.
pub(super) const MAX_RATIO: f64 = 2.0 * i8::MAX as f64 * STEP;

/// Rows of log ratios: one for each class of previous tag, then one for each class of next tag.
/// Row 0 is all zeros, and those of each shape and tag follow, if there are any.
pub(super) struct Neighbours {
    ratios: Array<i8>,
    tags: usize,
}

fn classes(tags: usize) -> usize {
    MAX_CLASSES.min(tags + 1)
}

fn steps(ratio: f32) -> i8 {
    (ratio.ln() * POWER / STEP as f32).round() as i8
}

/// Turns one side's counts into probabilities, by Witten-Bell smoothing towards `prior`.
fn smooth(counts: &mut [f32], prior: &[f32], caution: f32) {
    let (seen, kinds) =
        (counts.iter().sum::<f32>(), counts.iter().filter(|&&count| count > 0.0).count());
    let doubt = caution * kinds.max(1) as f32;
    counts
        .iter_mut()
        .zip(prior)
        .for_each(|(count, prior)| *count = (*count + doubt * prior) / (seen + doubt));
}

impl Neighbours {
    /// Words that depend on their own tag alone.
    pub(super) fn none(tags: usize) -> Self {
        Self { ratios: vec![0; 2 * classes(tags)].into(), tags }
    }

    /// Also gives the row of each entry of `counts`.
    pub(super) fn new(corpus: &Corpus, counts: &Rows<Weighted>) -> (Self, Rows<u32>) {
        let (tags, classes) = (corpus.tags.len(), classes(corpus.tags.len()));
        let width = 2 * classes;
        let shapes: Vec<_> = corpus.words.names().map(Shape::of).collect();
        let mut sides = Vec::with_capacity(corpus.tokens.len());
        for sentence in corpus.ranges() {
            let labels = &corpus.labels[sentence];
            let class = |at: usize| {
                labels.get(at).map_or(0, |&tag| Symbol::of(tag).index().min(classes - 1)) as u8
            };
            sides.extend(
                (0..labels.len())
                    .map(|at| (labels[at], [class(at.wrapping_sub(1)), class(at + 1)])),
            );
        }
        let by_word = Rows::grouped(
            corpus.words.len(),
            corpus.tokens.iter().copied().zip(sides.iter().copied()),
        );
        let add = |row: &mut [f32], [before, after]: [u8; 2]| {
            row[usize::from(before)] += 1.0;
            row[classes + usize::from(after)] += 1.0;
        };
        let smooth_row = |row: &mut [f32], prior: &[f32], caution| {
            row.chunks_mut(classes)
                .zip(prior.chunks(classes))
                .for_each(|(side, prior)| smooth(side, prior, caution));
        };

        let (mut by_tag, mut by_shape) =
            (vec![0.0; tags * width], vec![0.0; Shape::COUNT * tags * width]);
        for (uses, &shape) in by_word.iter().zip(&shapes) {
            for &(tag, sides) in uses {
                add(&mut by_tag[tag.index() * width..], sides);
                if uses.len() as f32 <= RARE {
                    add(&mut by_shape[(shape as usize * tags + tag.index()) * width..], sides);
                }
            }
        }
        let uniform = vec![1.0 / classes as f32; width];
        by_tag.chunks_mut(width).for_each(|row| smooth_row(row, &uniform, 1.0));
        let mut ratios = vec![0; width];
        for (row, plain) in by_shape.chunks_mut(width).zip(by_tag.chunks(width).cycle()) {
            smooth_row(row, plain, SHAPE_CAUTION);
            ratios.extend(row.iter().zip(plain).map(|(p, plain)| steps(p / plain)));
        }

        let (mut rows, mut row) = (Rows::default(), vec![0.0; width]);
        for ((uses, counts), &shape) in by_word.iter().zip(counts.iter()).zip(&shapes) {
            rows.push(counts.iter().map(|&Weighted { tag, weight, .. }| {
                let shared = shape as usize * tags + tag.index();
                if weight < LEAST_COUNT {
                    return shared as u32 + 1;
                }
                row.fill(0.0);
                uses.iter().filter(|used| used.0 == tag).for_each(|used| add(&mut row, used.1));
                smooth_row(&mut row, &by_shape[shared * width..][..width], WORD_CAUTION);
                ratios.extend(
                    row.iter()
                        .zip(&by_tag[tag.index() * width..])
                        .map(|(p, plain)| steps(p / plain)),
                );
                (ratios.len() / width - 1) as u32
            }));
        }
        (Self { ratios: ratios.into(), tags }, rows)
    }

    pub(super) fn rows(&self) -> usize {
        self.ratios.len() / (2 * classes(self.tags))
    }

    /// The row of a word that has none of its own.
    #[inline]
    pub(super) fn shared_row(&self, shape: Shape, tag: TagId) -> u32 {
        let row = 1 + shape as usize * self.tags + tag.index();
        if row * 2 * classes(self.tags) < self.ratios.len() { row as u32 } else { 0 }
    }

    pub(super) fn view(&self) -> Ratios<'_> {
        Ratios { ratios: &self.ratios, classes: classes(self.tags) }
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        writer.array(&self.ratios)
    }

    pub(super) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        let ratios = reader.array()?;
        if ratios.is_empty() || !ratios.len().is_multiple_of(2 * classes(tags)) {
            return Err(reader.invalid("the table of neighbouring tags is misshapen"));
        }
        Ok(Self { ratios, tags })
    }
}

/// Borrowed [`Neighbours`].
#[derive(Clone, Copy)]
pub(super) struct Ratios<'a> {
    ratios: &'a [i8],
    classes: usize,
}

impl Ratios<'_> {
    /// What two adjacent words, each given by its symbol and row, say of each other's tags.
    #[inline(always)]
    pub(super) fn between(
        self,
        (left, left_row): (Symbol, u32),
        (right, right_row): (Symbol, u32),
    ) -> f64 {
        let at = |side: u32, neighbour: Symbol| {
            i32::from(
                self.ratios[side as usize * self.classes + neighbour.index().min(self.classes - 1)],
            )
        };
        f64::from(at(2 * right_row, left) + at(2 * left_row + 1, right)) * STEP
    }
}
