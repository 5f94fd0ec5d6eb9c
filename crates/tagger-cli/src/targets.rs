//! Checks on the files that a run will write, made before it starts.
//!
//! They are made on the parsed command line, so no command can forget them: a path whose
//! argument's id starts with `output` is written, and every other path is read.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ArgMatches;
use markov_core::io::AtomicFile;
use same_file::Handle;

use crate::standard::{STANDARD, is_standard};

/// Refuses an output that cannot be written, or that would take the place of an input.
/// `keeps_all(input)` says that the output will hold all that this input did.
pub(crate) fn check(mut matches: &ArgMatches, keeps_all: impl Fn(&Path) -> bool) -> Result<()> {
    while let Some((_, inner)) = matches.subcommand() {
        matches = inner;
    }
    let paths = |written: bool| {
        let ids = matches.ids().filter(move |id| id.as_str().starts_with("output") == written);
        ids.flat_map(|id| matches.try_get_many::<PathBuf>(id.as_str()).ok().flatten())
            .flatten()
            .map(PathBuf::as_path)
            .filter(|&path| !is_standard(path))
    };
    // With each: its name, and whether it is replaced whole rather than written as the run goes.
    let targets = paths(true).map(|path| (regular(path), path, true)).chain([(
        redirected(Handle::stdout()),
        Path::new("standard output"),
        false,
    )]);
    for (target, name, is_atomic) in targets.filter(|(target, ..)| target.is_some()) {
        let mut inputs = paths(false)
            .map(|path| (regular(path), path))
            .chain([(redirected(Handle::stdin()), Path::new(STANDARD))]);
        ensure!(
            inputs.all(|(input, path)| input != target || is_atomic && keeps_all(path)),
            "{}: the output would replace an input; name another file with -o",
            name.display()
        );
    }
    // Opening a pipe or a device is no harmless trial.
    for path in paths(true).filter(|path| !path.exists() || path.is_file() || path.is_dir()) {
        AtomicFile::create(path)?;
    }
    Ok(())
}

fn regular(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn redirected(stream: std::io::Result<Handle>) -> Option<Handle> {
    stream.ok().filter(|stream| stream.as_file().metadata().is_ok_and(|file| file.is_file()))
}
