//! Calling the libraries on hostile bytes, and watching for panics, hangs and huge allocations.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError::Timeout, Sender, channel};
use std::time::Duration;

use anyhow::Result;

use super::Verdict;
use crate::heap;

const PATIENCE_SECONDS: usize = 30;
const MAX_BYTES: usize = 64 << 20;

/// Tries contents under one file name. If a trial ends the process, the file holds the culprit.
pub(super) struct Guard {
    path: PathBuf,
    file: File,
    pulse: Sender<()>,
    kept: usize,
}

impl Guard {
    pub(super) fn new(path: PathBuf) -> Result<Self> {
        let ((pulse, watch), name) = (channel(), path.display().to_string());
        std::thread::spawn(move || {
            // Second by second, so that a suspended process is not taken for a hung one.
            let mut waits = std::iter::repeat_with(|| watch.recv_timeout(Duration::from_secs(1)));
            loop {
                match waits.by_ref().take(PATIENCE_SECONDS).find(|wait| *wait != Err(Timeout)) {
                    Some(Ok(())) => {}
                    Some(Err(_)) => return,
                    None => {
                        eprintln!("FAILED {name}: no answer in {PATIENCE_SECONDS} s");
                        std::process::exit(1);
                    }
                }
            }
        });
        Ok(Self { file: File::create(&path)?, path, pulse, kept: 0 })
    }

    pub(super) fn check(&mut self, bytes: &[u8], read: fn(&Path) -> Result<()>) -> Result<Verdict> {
        self.file.rewind()?;
        self.file.write_all(bytes)?;
        self.file.set_len(bytes.len() as u64)?;
        self.pulse.send(())?;
        let added = heap::watch();
        let result = catch_unwind(|| read(&self.path));
        let fault = match (result, added()) {
            (Err(_), _) => "a panic".into(),
            (_, used @ MAX_BYTES..) => format!("took {} MiB", used >> 20),
            (Ok(Ok(())), _) => return Ok(Verdict::Answered),
            (Ok(Err(_)), _) => return Ok(Verdict::Refused),
        };
        self.kept += 1;
        let ending = self.path.extension().unwrap_or_default().display();
        let copy = self.path.with_extension(format!("{}.{ending}", self.kept));
        fs::write(&copy, bytes)?;
        Ok(Verdict::Failed(format!("{fault} on {}", copy.display())))
    }
}
