//! The choice between text and binary, on loading and on saving.

use std::io::{self, Write};
use std::path::Path;

use super::{Document, Draft, MAX_TEXT_BYTES, Syntax, too_large};
use crate::io::{AtomicFile, Cause, Encoding, FileError, Input};
use crate::model_file::{Format, ModelReader, ModelWriter};

/// An opened model file whose kind can be asked before it is loaded.
pub enum Source {
    /// TOML or JSON.
    Text(Document),
    /// The binary format.
    Binary(ModelReader),
}

impl Source {
    /// Tells the two apart by content, whatever the file's name. `encoding` is as for
    /// [`Input::open`].
    ///
    /// # Errors
    ///
    /// The file cannot be read, or is neither.
    pub fn open(
        path: impl AsRef<Path>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, FileError> {
        if ModelReader::recognizes(&path) {
            ModelReader::open(path).map(Self::Binary)
        } else {
            Document::read(&mut Input::open(path, encoding)?).map(Self::Text)
        }
    }

    /// The kind of model in the file.
    pub fn kind(&self) -> &str {
        match self {
            Self::Text(document) => document.kind(),
            Self::Binary(reader) => reader.kind(),
        }
    }

    /// An error of the file as a whole.
    pub fn error(&self, cause: impl Into<Cause>) -> FileError {
        match self {
            Self::Text(document) => document.error(cause),
            Self::Binary(reader) => FileError::new(reader.name(), cause),
        }
    }
}

/// A model that is kept as hand-written text or in binary. Errors name the file and the cause.
pub trait Stored: Sized {
    /// The binary format, whose kind is also the `kind` of the text.
    const FORMAT: Format;

    /// Reads and checks the text form, starting with [`Document::expect`].
    fn from_document(document: &Document) -> Result<Self, FileError>;

    /// The text form.
    fn to_draft(&self) -> Draft;

    /// Reads and checks the sections of a binary file of the right kind.
    fn read_sections(reader: &mut ModelReader) -> Result<Self, FileError>;

    /// Writes the sections of a binary file.
    fn write_sections(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()>;

    /// Loads an opened file.
    fn from_source(source: Source) -> Result<Self, FileError> {
        match source {
            Source::Text(document) => Self::from_document(&document),
            Source::Binary(mut reader) => {
                reader.expect(Self::FORMAT)?;
                Self::read_sections(&mut reader)
            }
        }
    }

    /// Loads a TOML, JSON or binary file.
    fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_source(Source::open(path, None)?)
    }

    /// Reads TOML or JSON from memory.
    fn parse(text: &str) -> Result<Self, FileError> {
        Self::from_document(&Document::read(&mut Input::from_text("model", text))?)
    }

    /// The model as TOML or JSON.
    fn to_text(&self, syntax: Syntax) -> String {
        self.to_draft().to_text(syntax)
    }

    /// Saves as TOML or JSON if the extension says so, and otherwise in binary. An older file is
    /// replaced only by a whole one.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        AtomicFile::write_with(&path, |file| match Syntax::of(&path) {
            Some(syntax) => match self.to_text(syntax) {
                text if text.len() > MAX_TEXT_BYTES => Err(io::Error::other(too_large())),
                text => file.write_all(text.as_bytes()),
            },
            None => {
                let mut writer = ModelWriter::new(file, Self::FORMAT)?;
                self.write_sections(&mut writer)?;
                writer.finish().map(drop)
            }
        })
    }
}
