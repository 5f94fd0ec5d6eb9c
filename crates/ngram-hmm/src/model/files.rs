//! Opening and saving models by path.

use std::path::Path;

use markov_core::io::{AtomicFile, FileError, Input, extension};
use markov_core::model_file::ModelReader;

use crate::{Estimate, Model};

impl Model {
    /// Opens a binary model or an ARPA file, whichever it is. Either may be gzipped.
    ///
    /// # Errors
    ///
    /// The file cannot be read, or holds no valid model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        if !ModelReader::recognizes(&path) {
            return Self::read_arpa(&mut Input::open(path, None)?);
        }
        let mut reader = ModelReader::open(path)?;
        reader.expect(Self::FORMAT)?;
        Self::read_sections(&mut reader)
    }

    /// Saves the model, as [`Estimate::save`] does.
    ///
    /// # Errors
    ///
    /// Writing fails, which leaves any old file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Estimate::from(self).save(path)
    }
}

impl Estimate {
    /// Saves ARPA if the name ends in `.arpa` or `.arpa.gz`, and otherwise the binary format.
    ///
    /// # Errors
    ///
    /// Writing fails, which leaves any old file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let arpa = extension(&path) == "arpa";
        AtomicFile::write_with(path, |file| {
            if arpa { self.write_arpa(file) } else { self.write_binary(file) }
        })
    }
}
