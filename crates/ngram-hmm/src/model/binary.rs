//! The binary format: the tables of the tree as they lie in memory.

use std::io::{self, Write};

use bytemuck::Pod;
use markov_core::io::FileError;
use markov_core::model_file::{Format, ModelReader, ModelWriter};

use super::{Header, Level, Model};
use crate::spill::Column;
use crate::weight::Weight;
use crate::{Estimate, MAX_ORDER, Vocabulary};

/// Up to this many n-grams, [`Model::verify`] costs too little to skip.
const VERIFIED_NGRAMS: usize = 1 << 18;

impl Estimate {
    /// Writes the binary format.
    ///
    /// # Errors
    ///
    /// Writing or a temporary file fails.
    pub fn write_binary(&self, out: impl Write) -> io::Result<()> {
        let mut writer = ModelWriter::new(out, Model::FORMAT)?;
        self.write_sections(&mut writer)?;
        writer.finish().map(drop)
    }

    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        writer.value(&self.header)?;
        self.vocabulary.write(writer)?;
        self.write_levels(writer)
    }

    /// Writes the n-grams alone, for a model with the header and vocabulary of one before it.
    pub(crate) fn write_levels(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        self.levels.iter().try_for_each(|level| {
            write_column(&level.words, writer)?;
            write_column(&level.nodes, writer)?;
            write_column(&level.leaves, writer)
        })
    }
}

fn write_column<T: Pod>(
    column: &Column<T>,
    writer: &mut ModelWriter<impl Write>,
) -> io::Result<()> {
    writer.begin_array::<T>(column.len())?;
    column.parts().try_for_each(|part| writer.extend(&part?))
}

impl Model {
    /// The kind and version of the binary format.
    #[doc(hidden)]
    pub const FORMAT: Format = Format { kind: "ngram", version: 1 };

    /// Adds the model to a larger model's file.
    ///
    /// # Errors
    ///
    /// Writing fails.
    #[doc(hidden)]
    pub fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        Estimate::from(self).write_sections(writer)
    }

    /// Takes the model from the next sections of a file, and uses them in place.
    ///
    /// A large model has only the shapes of its tables checked, so that it opens at once. Wrong
    /// entries under a right checksum cannot make it panic, and [`verify`](Self::verify) finds them.
    ///
    /// # Errors
    ///
    /// The sections hold no valid model.
    #[doc(hidden)]
    pub fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let header: Header = reader.value()?;
        if !(1..=MAX_ORDER).contains(&header.order) {
            return Err(reader.invalid(crate::Error::Order(header.order)));
        }
        let model = Self::read_levels(header, Vocabulary::read(reader)?, reader)?;
        if model.is_small() && !model.vocabulary.is_sound() {
            return Err(reader.invalid(crate::Error::Unsound));
        }
        Ok(model)
    }

    /// Reads what [`Estimate::write_levels`] wrote.
    pub(crate) fn read_levels(
        header: Header,
        vocabulary: Vocabulary,
        reader: &mut ModelReader,
    ) -> Result<Self, FileError> {
        let level = |_| {
            Ok(Level { words: reader.array()?, nodes: reader.array()?, leaves: reader.array()? })
        };
        let levels = (0..header.order).map(level).collect::<Result<_, FileError>>()?;
        let model = Self { header, vocabulary, levels };
        if !model.is_well_shaped() {
            return Err(reader.invalid("its tables do not fit together"));
        }
        if model.is_small() && !model.has_sound_levels() {
            return Err(reader.invalid(crate::Error::Unsound));
        }
        Ok(model)
    }

    fn is_small(&self) -> bool {
        self.sizes().iter().sum::<usize>() <= VERIFIED_NGRAMS
    }

    fn is_well_shaped(&self) -> bool {
        let fits = |(depth, level): (usize, &Level)| match self.levels.get(depth + 1) {
            None => level.nodes.is_empty() && level.leaves.len() == level.words.len(),
            Some(next) => {
                level.leaves.is_empty()
                    && level.nodes.len() == level.words.len() + 1
                    && level.nodes[0].first == 0
                    && level.nodes[level.words.len()].first as usize == next.words.len()
            }
        };
        self.levels[0].words.len() == self.vocabulary.len()
            && self.levels.iter().enumerate().all(fits)
    }

    /// Reads the whole model through, to check every entry.
    ///
    /// # Errors
    ///
    /// An entry is out of order or out of range.
    pub fn verify(&self) -> Result<(), crate::Error> {
        let sound = self.vocabulary.is_sound() && self.has_sound_levels();
        if sound { Ok(()) } else { Err(crate::Error::Unsound) }
    }

    fn has_sound_levels(&self) -> bool {
        let sorted = |pair: &[Level]| {
            let (words, size) = (&*pair[1].words, self.vocabulary.len());
            pair[0].nodes.windows(2).all(|nodes| {
                words.get(nodes[0].first as usize..nodes[1].first as usize).is_some_and(|words| {
                    words.is_sorted_by(|one, next| one < next)
                        && words.last().is_none_or(|word| word.index() < size)
                })
            })
        };
        let probable = |level: &Level| {
            let probs =
                level.nodes.iter().map(|node| node.prob).chain(level.leaves.iter().copied());
            probs.max().is_none_or(|prob| prob <= Weight::ONE)
        };
        self.levels[0].words.iter().copied().eq(self.vocabulary.ids())
            && self.levels.windows(2).all(sorted)
            && self.levels.iter().all(probable)
    }
}

#[cfg(test)]
mod tests {
    use markov_core::model_file::Array;
    use rand::RngExt;

    use super::*;
    use crate::{Counter, Histories, LogProb, Options, generator};

    /// Overwrites about one in `rarity` of the numbers in a table.
    fn mangle<T: Pod>(table: &mut Array<T>, rarity: u32, rng: &mut impl RngExt) {
        let mut elements = table.to_vec();
        for number in bytemuck::cast_slice_mut::<T, u32>(&mut elements) {
            let wrong =
                [0, 1 << 31, u32::MAX, u32::MAX - 1, rng.random(), rng.random_range(0..300)];
            if rng.random_ratio(1, rarity) {
                *number = wrong[rng.random_range(0..wrong.len())];
            }
        }
        *table = elements.into();
    }

    #[test]
    fn wrong_entries_that_opening_does_not_see_never_panic() {
        let mut rng = generator(1);
        let line = |_| (0..5).map(|_| format!("w{} ", rng.random_range(0..40))).collect();
        let lines: Vec<String> = (0..40).map(line).collect();
        let mut counter = Counter::new(Options { order: 4, ..Options::default() }).unwrap();
        lines.iter().for_each(|line| counter.add_line(line).unwrap());
        let (sound, text) = (counter.train().unwrap(), lines.concat());
        for rarity in [1, 3, 20, 100].repeat(25) {
            let mut model = sound.clone();
            for level in &mut model.levels {
                mangle(&mut level.words, rarity, &mut rng);
                mangle(&mut level.nodes, rarity, &mut rng);
                mangle(&mut level.leaves, rarity, &mut rng);
            }
            assert!(model.verify().is_err());
            let _ = (model.score(&text), model.top(model.start(), 3));
            let _ = (
                model.to_hmm(Histories::Known, 200),
                Estimate::from(&model).write_arpa(io::sink()),
            );
            let choices = model.vocabulary.ids().take(6).map(|word| (word, LogProb::CERTAIN));
            let _ = model
                .lattice(vec![choices; 3], 1000)
                .map(|lattice| (lattice.best(), lattice.total()));
            model.sampler().sentence(model.start(), 5, &mut rng);
        }
    }
}
