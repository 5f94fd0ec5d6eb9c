//! Writing the envelope.

use std::io::{self, Write};

use bytemuck::Pod;
use serde::Serialize;

use super::{ALIGNMENT, Format, KIND_BYTES, SIGNATURE, codec};

/// Linux caches a file in huge pages where it was written in such whole, aligned pieces, and then
/// maps it faster.
const PIECE_BYTES: usize = crate::huge_pages::HUGE_BYTES;

/// Streams a model file, section by section. To save one, write it into an
/// [`AtomicFile`](crate::io::AtomicFile). Every method passes on the stream's errors.
pub struct ModelWriter<W> {
    out: W,
    /// The start of the next piece.
    pending: Vec<u8>,
    checksum: crc32fast::Hasher,
    written: u64,
    /// Where the open section ends.
    section_end: u64,
}

impl<W: Write> ModelWriter<W> {
    /// Writes the header.
    pub fn new(out: W, format: Format) -> io::Result<Self> {
        let (pending, checksum) = Default::default();
        let mut writer = Self { out, pending, checksum, written: 0, section_end: 0 };
        let mut kind = [0; KIND_BYTES];
        kind.as_mut_slice().write_all(format.kind.as_bytes())?;
        writer.extend(&[&SIGNATURE[..], &kind, &format.version.to_le_bytes()].concat())?;
        writer.section_end = writer.written;
        Ok(writer)
    }

    /// Adds a serde value as a section.
    pub fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.array(&codec::encode(value).map_err(io::Error::other)?)
    }

    /// Adds an array as a section.
    pub fn array<T: Pod>(&mut self, elements: &[T]) -> io::Result<()> {
        self.begin_array::<T>(elements.len())?;
        self.extend(elements)
    }

    /// Opens an array of `length` elements, for [`extend`](Self::extend) to fill in parts.
    #[doc(hidden)]
    pub fn begin_array<T: Pod>(&mut self, length: usize) -> io::Result<()> {
        self.check_section_is_full()?;
        let bytes = length as u64 * size_of::<T>() as u64;
        self.extend(&[bytes])?;
        let padding = self.written.wrapping_neg() as usize % ALIGNMENT;
        self.extend(&[0_u8; ALIGNMENT][..padding])?;
        self.section_end = self.written + bytes;
        Ok(())
    }

    /// Adds elements to the open array.
    #[doc(hidden)]
    pub fn extend<T: Pod>(&mut self, elements: &[T]) -> io::Result<()> {
        let bytes = bytemuck::cast_slice(elements);
        self.checksum.update(bytes);
        self.written += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(PIECE_BYTES - self.pending.len()));
        self.pending.extend_from_slice(head);
        if self.pending.len() == PIECE_BYTES {
            let (pieces, tail) = rest.split_at(rest.len() / PIECE_BYTES * PIECE_BYTES);
            self.out.write_all(&self.pending)?;
            self.out.write_all(pieces)?;
            self.pending.clear();
            self.pending.extend_from_slice(tail);
        }
        Ok(())
    }

    /// Writes the trailer and gives the stream back.
    pub fn finish(mut self) -> io::Result<W> {
        self.check_section_is_full()?;
        self.extend(&[self.written])?;
        self.pending.extend(self.checksum.finalize().to_le_bytes());
        self.out.write_all(&self.pending)?;
        Ok(self.out)
    }

    fn check_section_is_full(&self) -> io::Result<()> {
        if self.written == self.section_end {
            Ok(())
        } else {
            Err(io::Error::other("an array was not filled to its stated length"))
        }
    }
}
