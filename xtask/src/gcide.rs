//! A large text that does not repeat: the GCIDE dictionary, from Debian's `dict-gcide`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use markov_core::io::{Encoding, Input};

use crate::workspace;

const DICTIONARY: &str = "/usr/share/dictd/gcide.dict.dz";

/// The training and test files, made on first use. Of the lines that are not blank, every
/// twentieth is test.
pub(crate) fn files() -> Result<[PathBuf; 2]> {
    let folder = workspace::target_dir()?;
    let paths = ["train", "test"].map(|part| folder.join(format!("gcide-{part}.txt")));
    if paths.iter().all(|path| path.exists()) {
        return Ok(paths);
    }
    let latin1 = Encoding::for_label(b"latin1");
    let mut input = Input::open(DICTIONARY, latin1).context("install the dict-gcide package")?;
    let (mut parts, mut kept) = ([String::new(), String::new()], 0);
    while let Some(line) = input.next_line()? {
        let words: Vec<_> = line.text.split_ascii_whitespace().collect();
        if !words.is_empty() {
            kept += 1;
            parts[usize::from(kept % 20 == 0)].extend([&words.join(" "), "\n"]);
        }
    }
    paths.iter().zip(parts).try_for_each(|(path, text)| fs::write(path, text))?;
    Ok(paths)
}
