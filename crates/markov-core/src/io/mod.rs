//! The one way in and out for text: every reader in the workspace takes an [`Input`], so gzip,
//! byte-order marks, encodings, line limits and the places in error messages are settled here.

mod atomic;
mod block;
mod decode;
mod error;
mod input;
mod name;
mod ordered;
mod spelling;
mod unnamed;
#[doc(hidden)]
pub mod words;

pub use atomic::AtomicFile;
pub use block::{Block, Line, after_last_newline};
pub use encoding_rs::Encoding;
pub use error::{Cause, FileError};
pub use input::{Input, MAX_RECORD_BYTES};
pub(crate) use name::named_gzip;
pub use spelling::composed;
// These serve the crates of this workspace, and are no part of the stable interface.
#[doc(hidden)]
pub use {
    name::extension,
    ordered::map_in_order,
    spelling::{is_composed, push_composed, unquoted},
};
