//! The options that every command shares, and the inputs that they govern.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::ProgressBar;
use markov_core::Generator;
use markov_core::handwritten::{Document, Source};
use markov_core::io::{Encoding, FileError, Input};
use tracing::Level;

use crate::progress;
use crate::standard::{input_name, is_standard, or_standard_input};

const MAX_THREADS: i64 = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Context {
    /// Write results as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Use N threads; the results are the same for any N [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// Seed all random choices
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Read text without a byte-order mark in this encoding, such as latin1 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse_encoding)]
    pub(crate) encoding: Option<&'static Encoding>,
    /// Log each stage to standard error; twice for more detail
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    #[arg(skip)]
    has_read_standard: AtomicBool,
}

impl Context {
    /// Sets up logging and threads.
    pub(crate) fn start(&self) -> Result<()> {
        let level = [Level::WARN, Level::DEBUG, Level::TRACE][usize::from(self.verbose.min(2))];
        let log = tracing_subscriber::fmt().with_max_level(level).with_writer(|| progress::Log);
        match log.with_target(false).log_internal_errors(false) {
            log if self.verbose == 0 => log.without_time().init(),
            log => log.with_timer(tracing_subscriber::fmt::time::uptime()).init(),
        }
        // Left alone, rayon starts its threads only when a command needs them.
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.use_current_thread().build_global()?;
        }
        Ok(())
    }

    pub(crate) fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, usize::from)
    }

    pub(crate) fn generator(&self) -> Generator {
        markov_core::generator(self.seed)
    }

    /// Opens a text file, or standard input for `-`.
    pub(crate) fn open(&self, path: &Path) -> Result<Input<'static>, FileError> {
        self.open_with(path, io::stdin, &ProgressBar::hidden())
    }

    /// The same, with `standard` for standard input, and with `bar` counting the bytes.
    pub(crate) fn open_with<R: Read + Send + 'static>(
        &self,
        path: &Path,
        standard: impl FnOnce() -> R,
        bar: &ProgressBar,
    ) -> Result<Input<'static>, FileError> {
        let name = input_name(path);
        if is_standard(path) {
            // A second reader would find nothing, and take that for an empty file.
            if self.has_read_standard.swap(true, Ordering::Relaxed) {
                return Err(FileError::new(
                    &name,
                    "can be read only once; name a file for the rest",
                ));
            }
            return Input::new(&name, bar.wrap_read(standard()), self.encoding);
        }
        let file = File::open(path).map_err(|error| FileError::new(&name, error))?;
        Input::new(&name, bar.wrap_read(file), self.encoding)
    }

    /// Opens a model that may be hand-written. Standard input must hold text.
    pub(crate) fn open_model(&self, path: &Path) -> Result<Source, FileError> {
        if is_standard(path) {
            return Document::read(&mut self.open(path)?).map(Source::Text);
        }
        Source::open(path, self.encoding)
    }

    /// Opens each file in its turn, or standard input if none is named.
    pub(crate) fn inputs<'a>(
        &'a self,
        paths: &'a [PathBuf],
    ) -> impl Iterator<Item = Result<Input<'static>, FileError>> + Send + 'a {
        or_standard_input(paths).map(|path| self.open(path))
    }

    /// The same, with a bar over their bytes, for commands that print nothing while they read.
    pub(crate) fn inputs_with_progress<'a>(
        &'a self,
        label: &'static str,
        paths: &'a [PathBuf],
    ) -> impl Iterator<Item = Result<Input<'static>, FileError>> + 'a {
        let bar = progress::reading(label, paths);
        or_standard_input(paths).map(move |path| self.open_with(path, io::stdin, &bar))
    }
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label)
        .or_else(|| known(&label.replace(['-', '_'], "")))
        .ok_or("no such encoding; try utf-8, utf-16le, latin1, windows-1251 or shift_jis")
}
