//! The path `-`, which stands for standard input or output.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

pub(crate) const STANDARD: &str = "-";

pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new(STANDARD)
}

/// The paths, or `-` if there are none.
pub(crate) fn or_standard_input(paths: &[PathBuf]) -> impl Iterator<Item = &Path> + Clone {
    paths.iter().map(PathBuf::as_path).chain(paths.is_empty().then_some(Path::new(STANDARD)))
}

/// What messages call an input.
pub(crate) fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

/// Parses the path of a model that has no text form.
pub(crate) fn binary_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match is_standard(&path) {
        true => Err("the model is binary, and is not written to standard output; name a file"),
        false => Ok(path),
    })
}
