//! What a file's name says about its content.

use std::path::Path;

/// The extension that names a file's format: in lower case, and looking past `.gz`.
///
/// ```
/// assert_eq!(markov_core::io::extension("news.ARPA.gz"), "arpa");
/// assert_eq!(markov_core::io::extension("news"), "");
/// ```
pub fn extension(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    let inner = path.file_stem().filter(|_| named_gzip(path)).map_or(path, Path::new);
    inner.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn named_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
}
