//! Output files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::{NamedTempFile, TempPath};

use super::{FileError, named_gzip, unnamed};

const BUFFER_BYTES: usize = 64 << 10;

/// A buffered output that replaces its path only on [`commit`](Self::commit), so a failed or
/// killed run leaves the old file whole, and the path may also be an input. A name that ends in
/// `.gz` is gzipped. Devices and pipes are written directly. On Linux the unfinished file has no
/// name, so a killed run leaves nothing behind.
///
/// ```
/// use std::io::Write;
/// use markov_core::io::AtomicFile;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("notes.txt");
/// AtomicFile::write_with(&path, |file| file.write_all(b"old"))?;
/// let failed = AtomicFile::write_with(&path, |_| Err(std::io::Error::other("no more")));
/// assert!(failed.is_err());
/// assert_eq!(std::fs::read(&path)?, b"old");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct AtomicFile {
    name: PathBuf,
    writer: BufWriter<Sink>,
    rename: Option<Rename>,
}

struct Rename {
    /// `None` while the file has no name.
    from: Option<TempPath>,
    to: PathBuf,
    replaces: bool,
}

enum Sink {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl AtomicFile {
    /// Starts a file that will become `path`.
    ///
    /// # Errors
    ///
    /// No file can be made in that folder.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let opened = match fs::metadata(path) {
            Ok(old) if !old.is_file() => File::create(path).map(|file| (file, None)),
            old => temporary_beside(path, old.ok()).map(|(file, rename)| (file, Some(rename))),
        };
        let (file, rename) = opened.map_err(|error| FileError::new(path.display(), error))?;
        let sink = if named_gzip(path) {
            Sink::Gzip(Box::new(GzEncoder::new(file, Compression::new(3))))
        } else {
            Sink::Plain(file)
        };
        Ok(Self { name: path.into(), writer: BufWriter::with_capacity(BUFFER_BYTES, sink), rename })
    }

    /// Creates, fills and commits a file.
    ///
    /// # Errors
    ///
    /// Any of the three steps fails.
    pub fn write_with(
        path: impl AsRef<Path>,
        fill: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let mut file = Self::create(path)?;
        fill(&mut file).map_err(|error| file.error(error))?;
        file.commit()
    }

    /// Gives a write error this file's name.
    pub fn error(&self, error: io::Error) -> FileError {
        FileError::new(self.name.display(), error)
    }

    /// Puts the finished file in place.
    ///
    /// # Errors
    ///
    /// The last bytes cannot be written, or the file cannot be renamed.
    pub fn commit(self) -> Result<(), FileError> {
        let Self { name, writer, rename } = self;
        let finish = || -> io::Result<()> {
            let file = match writer.into_inner()? {
                Sink::Plain(file) => file,
                Sink::Gzip(encoder) => encoder.finish()?,
            };
            let Some(rename) = rename else { return Ok(()) };
            // Waiting for the disk pays only where a power cut could cost an older file.
            if rename.replaces {
                file.sync_data()?;
            }
            let link = || beside(&rename.to, |name| unnamed::link(&file, name));
            let from = match rename.from {
                Some(from) => from,
                None => link()?.into_temp_path(),
            };
            drop(file);
            Ok(from.persist(rename.to)?)
        };
        finish().map_err(|error| FileError::new(name.display(), error))?;
        tracing::debug!("wrote {name:?}");
        Ok(())
    }
}

fn temporary_beside(path: &Path, old: Option<Metadata>) -> io::Result<(File, Rename)> {
    // Writing through a link keeps the link.
    let to = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let (file, from) = match to.parent().and_then(unnamed::create) {
        Some(file) => (file, None),
        None => {
            let (file, from) = beside(&to, |name| File::create_new(name))?.into_parts();
            (file, Some(from))
        }
    };
    if let Some(old) = &old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Rename { from, to, replaces: old.is_some() }))
}

/// Calls `make` with a free name in the folder of `path`.
fn beside<T>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".partial-").make_in(path.parent().unwrap_or(path), make)
}

impl Write for AtomicFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    /// Does nothing: a file has no buffer, and flushing gzip would make its bytes depend on when
    /// that happened.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
