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
    column.large_parts().try_for_each(|part| writer.extend(&part?))
}

impl Model {
    /// The kind and version of the binary format.
    pub const FORMAT: Format = Format { kind: "ngram", version: 1 };

    /// Adds the model to a larger model's file.
    ///
    /// # Errors
    ///
    /// Writing fails.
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
    pub fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError> {
        let header: Header = reader.value()?;
        if !(1..=MAX_ORDER).contains(&header.order) {
            return Err(reader.invalid(crate::Error::Order(header.order)));
        }
        let vocabulary = Vocabulary::read(reader)?;
        let level = |_| {
            Ok(Level { words: reader.array()?, nodes: reader.array()?, leaves: reader.array()? })
        };
        let levels = (0..header.order).map(level).collect::<Result<_, FileError>>()?;
        let model = Self { header, vocabulary, levels };
        if !model.is_well_shaped() {
            return Err(reader.invalid("its tables do not fit together"));
        }
        if model.sizes().iter().sum::<usize>() <= VERIFIED_NGRAMS {
            model.verify().map_err(|error| reader.invalid(error))?;
        }
        Ok(model)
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
        let sound = self.vocabulary.is_sound()
            && self.levels[0].words.iter().copied().eq(self.vocabulary.ids())
            && self.levels.windows(2).all(sorted)
            && self.levels.iter().all(probable);
        if sound { Ok(()) } else { Err(crate::Error::Unsound) }
    }
}
