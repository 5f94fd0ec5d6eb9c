//! Errors that say where they happened.

use std::error::Error;
use std::{fmt, io};

/// What went wrong in a file: any error, or a plain message.
pub type Cause = Box<dyn Error + Send + Sync>;

/// A fault in reading or writing a file, shown as `name:line: cause`.
///
/// ```
/// use markov_core::io::FileError;
///
/// let error = FileError::at("train.conllu", 41, "expected 10 columns, found 9");
/// assert_eq!(error.to_string(), "train.conllu:41: expected 10 columns, found 9");
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{name}{}: {cause}", .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct FileError {
    name: String,
    line: Option<u64>,
    cause: Cause,
}

impl FileError {
    /// A fault of the file as a whole.
    #[cold]
    pub fn new(name: impl fmt::Display, cause: impl Into<Cause>) -> Self {
        Self { name: name.to_string(), line: None, cause: cause.into() }
    }

    /// A fault on one line, counted from 1.
    #[cold]
    pub fn at(name: impl fmt::Display, line: u64, cause: impl Into<Cause>) -> Self {
        Self { line: Some(line), ..Self::new(name, cause) }
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line, if the fault has one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The cause, which can be downcast to its own type.
    pub fn reason(&self) -> &(dyn Error + Send + Sync + 'static) {
        &*self.cause
    }

    /// The operating system's error, if that is the cause.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.cause.downcast_ref()
    }
}
