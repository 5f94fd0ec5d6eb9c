//! The envelope of every binary model file.
//!
//! | bytes | what |
//! |---|---|
//! | 8 | `\x89MARKOV\n` |
//! | 28 | the model's kind in ASCII, padded with zeros |
//! | 4 | that kind's format version |
//! | any | sections, each a length of 8 bytes, zeros up to a multiple of 64, and the content |
//! | 8 | the number of bytes before this field |
//! | 4 | the CRC-32 of the bytes before this field |
//!
//! Numbers are little-endian. A section is one serde value in bincode, or an [`Array`] of plain
//! numbers that is used where it lies, with no parsing or copying.
//!
//! ```
//! use markov_core::model_file::{Format, ModelReader, ModelWriter};
//!
//! const COUNTS: Format = Format { kind: "counts", version: 1 };
//! let mut writer = ModelWriter::new(Vec::new(), COUNTS)?;
//! writer.value(&["a", "b"].to_vec())?;
//! writer.array(&[3_u32, 4])?;
//! let bytes = writer.finish()?;
//!
//! let mut reader = ModelReader::from_bytes("counts.bin", &bytes)?;
//! reader.expect(COUNTS)?;
//! assert_eq!(reader.value::<Vec<String>>()?, ["a", "b"]);
//! assert_eq!(*reader.array::<u32>()?, [3, 4]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod array;
mod codec;
mod reader;
mod writer;

pub use array::{Aligned, Array};
pub use reader::{ModelFileError, ModelReader};
pub use writer::ModelWriter;

#[cfg(target_endian = "big")]
compile_error!("model files hold little-endian arrays that are used in place");

/// The bytes that start a binary model file. The first is not text, so no hand-written model
/// starts this way, and the last shows up a transfer that rewrote line ends.
const SIGNATURE: [u8; 8] = *b"\x89MARKOV\n";

const KIND_BYTES: usize = 28;
const HEADER_BYTES: usize = SIGNATURE.len() + KIND_BYTES + size_of::<u32>();
const TRAILER_BYTES: usize = size_of::<u64>() + size_of::<u32>();

/// A cache line, which also suits the widest vector loads.
const ALIGNMENT: usize = align_of::<Aligned<u8>>();

/// What a file holds, and in which layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The kind of model, in at most 28 bytes.
    pub kind: &'static str,
    /// The layout's version, from 1.
    pub version: u32,
}
