//! Each word's most frequent tag.

use std::io;

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};

use crate::allowed::Allowed;
use crate::model::{Decoder, Model, Writer};
use crate::word_table::WordTable;
use crate::{Corpus, TagError, TagId, Words};

pub(crate) struct Baseline {
    words: WordTable,
    /// Each word's tag, then that of unknown words.
    tags: Array<TagId>,
}

impl Baseline {
    pub(crate) fn train(corpus: &Corpus) -> Self {
        let mut counts = vec![vec![0_u32; corpus.tags.len()]; corpus.words.len() + 1];
        for (&word, tag) in corpus.tokens.iter().zip(&corpus.labels) {
            counts[word as usize][tag.index()] += 1;
            counts[corpus.words.len()][tag.index()] += 1;
        }
        let best = |row: &Vec<u32>| {
            corpus.tags.ids().max_by_key(|tag| row[tag.index()]).unwrap_or_default()
        };
        Self {
            words: WordTable::new(corpus.words.names()),
            tags: counts.iter().map(best).collect::<Vec<_>>().into(),
        }
    }

    pub(crate) fn read(reader: &mut ModelReader, _tags: usize) -> Result<Self, FileError> {
        Ok(Self { words: WordTable::read(reader)?, tags: reader.array()? })
    }
}

impl Model for Baseline {
    fn decoder(&self) -> Box<dyn Decoder + '_> {
        Box::new(self)
    }

    fn knows(&self, word: &str) -> bool {
        self.words.get_str(word).is_some()
    }

    fn facts(&self) -> Vec<(&'static str, usize)> {
        vec![("words", self.words.len())]
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.words.write(writer)?;
        writer.array(&self.tags)
    }
}

impl Decoder for &Baseline {
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        let (finder, unknown) = (self.words.finder(), self.words.len());
        let row = |position| finder.get(words, position).map_or(unknown, |word| word as usize);
        tags.extend(
            (0..words.len())
                .map(|at| allowed.at(at).map_or_else(|| self.tags[row(at)], |legal| legal[0])),
        );
        Ok(())
    }
}
