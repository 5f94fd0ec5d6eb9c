//! A first-order chain whose weights are trained for P(tags given words).
//!
//! Nearly every feature belongs to one word, and speaks to it and its neighbours. So a worker sums
//! a word's features once, on first sight, and a token then costs one lookup and a few additions.

mod cache;
mod decoder;
mod features;
mod lattice;
mod leads;
mod newcomers;
mod numbers;
mod profile;
mod scores;
mod states;
mod summing;
mod table;
mod train;
mod weights;

use std::io;
use std::sync::Mutex;

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};
use markov_core::trellis::integer::Moves;

use self::decoder::{CrfDecoder, Scratch};
use self::features::{Key, Spelling, join};
use self::scores::FORBIDDEN;
use self::states::States;
use self::table::Table;
use self::train::Trained;
use crate::model::{Decoder, Model, Writer};
use crate::{Corpus, TagId, TrainOptions};

/// Compiles `$body` apart for the usual values of `$width`, so that its loops over vectors unroll.
macro_rules! with_width {
    ($width:ident => $body:expr) => {
        match $width {
            32 => {
                let $width = 32;
                $body
            }
            64 => {
                let $width = 64;
                $body
            }
            _ => $body,
        }
    };
}
use with_width;

pub(crate) struct Crf {
    states: States,
    has_guests: bool,
    /// `FORBIDDEN` for each lane that has no state, and 0 for the others.
    padding: Array<i16>,
    moves: Moves,
    /// The percentage by which its leads are wider than usual.
    caution: u8,
    word_count: usize,
    /// The profile of each word as it is spelt, and of all its casings together.
    lexicon: Table,
    /// One more than the tag that a state stands for at a word, if that is not its usual one.
    guests: Table,
    /// The weights of words' features.
    features: Table,
    /// The weights of links, each of one row.
    links: Table,
    /// What the weights of both point into.
    weights: Array<u8>,
    /// What workers have left behind, with the words that they have summed.
    scratch: Mutex<Vec<Scratch>>,
}

/// The first `len` items of storage that only grows, with whatever they held.
#[inline(always)]
fn first<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> &mut [T] {
    if items.len() < len {
        items.resize(len, T::default());
    }
    &mut items[..len]
}

#[inline(always)]
fn guest_key(word: Key, state: usize) -> Key {
    join(word, state as u64)
}

fn padding(states: &States) -> Array<i16> {
    let mut padding = vec![0; states.len()];
    padding.resize(states.width(), FORBIDDEN);
    padding.into()
}

impl Crf {
    pub(crate) fn train(corpus: &Corpus, options: &TrainOptions<'_>) -> Self {
        Trained::new(corpus, options).compile()
    }

    /// Touches none of the large tables: each use of them is checked instead.
    pub(crate) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        if reader.version() < 2 {
            let cause = "a crf model of format version 1 cannot be used; train it again";
            return Err(FileError::new(reader.name(), cause));
        }
        let (states, caution, word_count): (States, u8, usize) = reader.value()?;
        let moves = reader.array::<i16>()?;
        if !states.is_valid(tags) || moves.len() != states.len() * states.width() {
            return Err(reader.invalid("its states do not fit its tags"));
        }
        Ok(Self {
            moves: Moves::new(states.len(), |from, to| moves[from * states.width() + to]),
            has_guests: states.has_guests(),
            padding: padding(&states),
            states,
            caution,
            word_count,
            lexicon: Table::read(reader)?,
            guests: Table::read(reader)?,
            features: Table::read(reader)?,
            links: Table::read(reader)?,
            weights: reader.array()?,
            scratch: Mutex::default(),
        })
    }

    /// The tag that `state` stands for at the word with this exact key.
    #[inline]
    fn tag_of(&self, word: Key, state: usize) -> TagId {
        let guest = self.guests.finder().get(guest_key(word, state)).wrapping_sub(1);
        if (guest as usize) < self.states.homes.len() {
            guest.into()
        } else {
            self.states.tag(state)
        }
    }
}

impl Model for Crf {
    fn decoder(&self) -> Box<dyn Decoder + '_> {
        Box::new(CrfDecoder::new(self))
    }

    fn knows(&self, word: &str) -> bool {
        let mut spelling = Spelling::default();
        spelling.read(word);
        self.lexicon.finder().get(spelling.exact) != 0
    }

    fn facts(&self) -> Vec<(&'static str, usize)> {
        vec![
            ("words", self.word_count),
            ("states", self.states.len()),
            ("word_features", self.features.len()),
            ("context_features", self.links.len()),
            ("weight_bytes", self.weights.len()),
        ]
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        writer.value(&(&self.states, self.caution, self.word_count))?;
        let moves: Vec<_> = (0..self.states.len()).map(|from| self.moves.out_of(from)).collect();
        writer.array(&moves.concat())?;
        self.lexicon.write(writer)?;
        self.guests.write(writer)?;
        self.features.write(writer)?;
        self.links.write(writer)?;
        writer.array(&self.weights)
    }
}
