//! Opening and checking the envelope.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytemuck::Pod;
use bytes::Bytes;
use memmap2::Mmap;
use serde::de::DeserializeOwned;

use super::array::aligned;
use super::{
    ALIGNMENT, Aligned, Array, Format, HEADER_BYTES, KIND_BYTES, SIGNATURE, TRAILER_BYTES, codec,
};
use crate::io::FileError;

/// Files from this size up are mapped instead of read.
const MAP_BYTES: u64 = 1 << 20;

/// Why a binary model file was refused: the [`reason`](FileError::reason) of a [`FileError`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelFileError {
    /// The file does not start with the signature.
    #[error("not a model file")]
    NotAModel,
    /// The file's length is not the recorded one.
    #[error("the model file is cut short or damaged: its length is wrong")]
    Length,
    /// The file's content does not match its checksum.
    #[error("the model file is damaged: its checksum is wrong")]
    Checksum,
    /// The file holds another kind of model.
    #[error("holds a model of kind {found:?}, but one of kind {expected:?} is needed")]
    Kind {
        /// The file's kind.
        found: String,
        /// The kind that was asked for.
        expected: &'static str,
    },
    /// The file's layout is unknown to this release.
    #[error("has format version {found}, but this release reads up to version {newest}")]
    Version {
        /// The file's version.
        found: u32,
        /// The newest version that can be read.
        newest: u32,
    },
    /// The envelope is sound, but what it holds is no valid model.
    #[error("the model is not valid: {0}")]
    Invalid(String),
}

/// A checked model file, whose sections are taken in the order in which they were written.
///
/// Every error is a [`FileError`] with the file's name, caused by a [`ModelFileError`] or by the
/// operating system.
#[derive(Clone)]
pub struct ModelReader {
    name: String,
    /// The file without its trailer.
    bytes: Bytes,
    position: usize,
}

impl ModelReader {
    /// Opens a file and verifies its checksum.
    ///
    /// A large file is mapped into memory: while the model is in use, replace the file only by
    /// renaming another over it, as saving a model does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let name = path.as_ref().display().to_string();
        let bytes = load(path.as_ref()).map_err(|error| FileError::new(&name, error))?;
        Self::new(name, bytes, true)
    }

    /// Copies a file's bytes and verifies their checksum. Errors will call them `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        Self::new(name.into(), aligned(bytes.to_vec()), true)
    }

    /// Uses a file that is compiled into the program, as `&Aligned(*include_bytes!(…))`, in
    /// place. Its checksum is not verified, so that only the pages in use are ever loaded.
    pub fn embedded(name: &str, bytes: &'static Aligned<[u8]>) -> Result<Self, FileError> {
        Self::new(name.into(), Bytes::from_static(&bytes.0), false)
    }

    /// Whether `path` is a binary model file by its signature, rather than text. A pipe is taken
    /// for text, since looking would use up its first bytes.
    pub fn recognizes(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), [0; SIGNATURE.len()]);
        // A plain read would start the system reading ahead, in small pages.
        if let Ok(Some(map)) = mapped(path) {
            return map.starts_with(&SIGNATURE);
        }
        path.is_file()
            && reader_of(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == SIGNATURE
    }

    fn new(name: String, mut bytes: Bytes, verify: bool) -> Result<Self, FileError> {
        match check(&bytes, verify) {
            Ok(length) => bytes.truncate(length),
            Err(error) => return Err(FileError::new(name, error)),
        }
        let reader = Self { name, bytes, position: HEADER_BYTES };
        tracing::debug!(
            kind = reader.kind(),
            bytes = reader.bytes.len(),
            "opened {:?}",
            reader.name
        );
        Ok(reader)
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of model in the file.
    pub fn kind(&self) -> &str {
        let padded = &self.bytes[SIGNATURE.len()..][..KIND_BYTES];
        str::from_utf8(padded).unwrap_or_default().trim_end_matches('\0')
    }

    /// The version of the file's layout.
    pub fn version(&self) -> u32 {
        bytemuck::pod_read_unaligned(&self.bytes[SIGNATURE.len() + KIND_BYTES..HEADER_BYTES])
    }

    /// Checks that the file is of this kind, and of this version or an older one.
    pub fn expect(&self, format: Format) -> Result<(), FileError> {
        let error = if self.kind() != format.kind {
            ModelFileError::Kind { found: self.kind().into(), expected: format.kind }
        } else if !(1..=format.version).contains(&self.version()) {
            ModelFileError::Version { found: self.version(), newest: format.version }
        } else {
            return Ok(());
        };
        Err(FileError::new(&self.name, error))
    }

    /// Decodes the next section as a serde value.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, FileError> {
        codec::decode(&self.array::<u8>()?).map_err(|cause| self.invalid(cause))
    }

    /// Takes the next section as an array, without copying it.
    pub fn array<T: Pod>(&mut self) -> Result<Array<T>, FileError> {
        self.section().and_then(Array::view).ok_or_else(|| self.invalid("a section is misshapen"))
    }

    /// The error for content that fails the model's own checks.
    pub fn invalid(&self, cause: impl ToString) -> FileError {
        FileError::new(&self.name, ModelFileError::Invalid(cause.to_string()))
    }

    fn section(&mut self) -> Option<Bytes> {
        let length = u64::from_le_bytes(*self.bytes.get(self.position..)?.first_chunk()?);
        let start = (self.position + size_of::<u64>()).next_multiple_of(ALIGNMENT);
        let end = start.checked_add(length.try_into().ok()?)?;
        self.position = (end <= self.bytes.len()).then_some(end)?;
        Some(self.bytes.slice(start..end))
    }
}

/// Returns the length without the trailer.
fn check(bytes: &[u8], verify: bool) -> Result<usize, ModelFileError> {
    if !bytes.starts_with(&SIGNATURE) {
        return Err(ModelFileError::NotAModel);
    }
    let length = bytes.len().saturating_sub(TRAILER_BYTES);
    let (summed, checksum) = bytes.split_at(bytes.len() - size_of::<u32>());
    if length < HEADER_BYTES || summed[length..] != (length as u64).to_le_bytes() {
        return Err(ModelFileError::Length);
    }
    if verify && checksum != crc32fast::hash(summed).to_le_bytes() {
        return Err(ModelFileError::Checksum);
    }
    Ok(length)
}

fn reader_of(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    let unzip = |file| Box::new(flate2::read::MultiGzDecoder::new(file)) as Box<dyn Read>;
    Ok(if crate::io::named_gzip(path) { unzip(file) } else { Box::new(file) })
}

/// `None` for a file that is small or gzipped, or a pipe.
fn mapped(path: &Path) -> io::Result<Option<Mmap>> {
    if path.metadata()?.len() < MAP_BYTES || !path.is_file() || crate::io::named_gzip(path) {
        return Ok(None);
    }
    // SAFETY: the map stays valid unless the file is rewritten in place, which `open` forbids and
    // which saving a model never does. It spares a copy of the whole file, and processes that use
    // one model share its pages.
    #[expect(unsafe_code)]
    let map = unsafe { Mmap::map(&File::open(path)?)? };
    // A file that comes from the disk in huge pages is cached in them, and so is quicker to map
    // ever after. This is only a hint, which a system may refuse.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(Some(map))
}

fn load(path: &Path) -> io::Result<Bytes> {
    if let Some(map) = mapped(path)? {
        return Ok(Bytes::from_owner(map));
    }
    let (mut reader, mut bytes) = (reader_of(path)?, Vec::new());
    // A stream that is no model is refused without being read to its end.
    reader.by_ref().take(SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
    if bytes == SIGNATURE {
        reader.read_to_end(&mut bytes)?;
    }
    Ok(aligned(bytes))
}
