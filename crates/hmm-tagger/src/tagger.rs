//! A trained tagger, and its file.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use markov_core::io::{AtomicFile, FileError, composed};
use markov_core::model_file::{Format, ModelReader, ModelWriter};

use crate::baseline::Baseline;
use crate::model::Model;
use crate::{
    Column, Corpus, MAX_TAGS, Method, TagError, Tagset, TrainError, TrainOptions, WordBuffer,
    Worker,
};

/// A part-of-speech tagger. It is immutable, so threads share it, each with its own [`Worker`].
#[derive(Clone)]
pub struct Tagger {
    method: Method,
    column: Column,
    tags: Tagset,
    pub(crate) model: Arc<dyn Model>,
}

impl Tagger {
    /// What a tagger's file says that it is.
    pub const FORMAT: Format = Format { kind: "tagger", version: 1 };

    /// Learns from tagged sentences.
    ///
    /// # Errors
    ///
    /// The corpus is empty, or the options do not suit it.
    pub fn train(corpus: &Corpus, options: &TrainOptions<'_>) -> Result<Self, TrainError> {
        if corpus.token_count() == 0 {
            return Err(TrainError::Empty);
        }
        let model: Arc<dyn Model> = match options.method {
            Method::Baseline => Arc::new(Baseline::train(corpus)),
            other => return Err(TrainError::Options(format!("{other} is not written yet"))),
        };
        Ok(Self { method: options.method, column: corpus.column, tags: corpus.tags.clone(), model })
    }

    /// Opens a model file.
    ///
    /// # Errors
    ///
    /// The file cannot be read, or holds no valid tagger.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read(ModelReader::open(path)?)
    }

    /// Takes a tagger from an opened model file.
    ///
    /// # Errors
    ///
    /// The file holds no valid tagger.
    pub fn read(mut reader: ModelReader) -> Result<Self, FileError> {
        reader.expect(Self::FORMAT)?;
        let (method, column, names): (Method, Column, Vec<String>) = reader.value()?;
        if !(1..=MAX_TAGS).contains(&names.len()) {
            return Err(reader.invalid(format!("it has {} tags", names.len())));
        }
        let tags = Tagset::from_distinct(names).map_err(|error| reader.invalid(error))?;
        let model: Arc<dyn Model> = match method {
            Method::Baseline => Arc::new(Baseline::read(&mut reader, tags.len())?),
            other => return Err(reader.invalid(format!("{other} is not written yet"))),
        };
        Ok(Self { method, column, tags, model })
    }

    /// Saves the model. A failure leaves any older file as it was.
    ///
    /// # Errors
    ///
    /// The file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        AtomicFile::write_with(path, |file| self.write(file))
    }

    /// Writes the bytes of the model's file.
    ///
    /// # Errors
    ///
    /// The stream fails.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = ModelWriter::new(out, Self::FORMAT)?;
        writer.value(&(self.method, self.column, &self.tags))?;
        self.model.write(&mut writer)?;
        writer.finish().map(drop)
    }

    /// The best tag for each word of a sentence. For many sentences, a [`worker`](Self::worker)
    /// is faster.
    ///
    /// # Errors
    ///
    /// The model is unsmoothed, and gives the sentence probability 0.
    pub fn tag(&self, words: &[impl AsRef<str>]) -> Result<Vec<&str>, TagError> {
        let (mut worker, mut buffer) = (self.worker(), WordBuffer::default());
        Ok(worker.best(buffer.fill(words), &[])?.iter().map(|&tag| self.tags.name(tag)).collect())
    }

    /// Scratch space for one thread.
    pub fn worker(&self) -> Worker<'_> {
        Worker::new(self)
    }

    /// How the model was made.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The CoNLL-U column that the tags belong in.
    pub fn column(&self) -> Column {
        self.column
    }

    /// The tags that the tagger can give.
    pub fn tags(&self) -> &Tagset {
        &self.tags
    }

    /// Whether training met this word, in this letter case.
    pub fn knows(&self, word: &str) -> bool {
        self.model.knows(&composed(word))
    }

    /// The model's sizes, such as its number of `words`, each under its name.
    pub fn facts(&self) -> Vec<(&'static str, usize)> {
        self.model.facts()
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Tagger({}, {} {} tags)", self.method, self.tags.len(), self.column)
    }
}
