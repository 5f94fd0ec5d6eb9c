//! A folder in which shell scripts run the release binary.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};

use super::Verdict;
use super::readers::READERS;
use crate::workspace;

/// Holds the readers' samples, the released models, and whatever the trials write.
pub(super) struct Lab {
    folder: PathBuf,
    pub(super) binary: PathBuf,
    search_path: OsString,
}

pub(super) struct Outcome {
    pub(super) status: Option<i32>,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

impl Lab {
    pub(super) fn new() -> Result<Self> {
        let (binary, folder) = (workspace::build_cli()?, workspace::target_dir()?.join("faults"));
        let others = env::var_os("PATH").unwrap_or_default();
        let ours = binary.parent().map(PathBuf::from);
        let search_path = env::join_paths(ours.into_iter().chain(env::split_paths(&others)))?;
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&folder)?;
        let lab = Self { folder, binary, search_path };
        for reader in &READERS {
            lab.write(reader.file, reader.sample)?;
        }
        for model in released()? {
            fs::copy(&model, lab.folder.join(model.file_name().unwrap_or_default()))?;
        }
        Ok(lab)
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub(super) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.path(name), content)?)
    }

    /// A Bash script that is stopped after a minute.
    pub(super) fn command(&self, script: &str) -> Command {
        let mut command = Command::new("timeout");
        command.args(["60", "bash", "-c", script]).current_dir(&self.folder).stdin(Stdio::null());
        command.env("PATH", &self.search_path).env_remove("RUST_BACKTRACE");
        command
    }

    pub(super) fn run(&self, script: &str) -> Result<Outcome> {
        Outcome::of(&mut self.command(script))
    }

    /// The standard output of a script that must succeed.
    pub(super) fn output(&self, script: &str) -> Result<String> {
        let outcome = self.run(script)?;
        ensure!(outcome.status == Some(0), "{script}: {}", outcome.stderr);
        Ok(outcome.stdout)
    }
}

pub(super) fn released() -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(workspace::root().join("fixtures/released"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "bin"));
    paths.sort();
    Ok(paths)
}

impl Outcome {
    pub(super) fn of(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Ok(Self { status: output.status.code(), stdout, stderr })
    }

    /// The run must have ended with status 0, and its answer must be right.
    pub(super) fn answered(&self, is_right: bool) -> Verdict {
        if self.status == Some(0) && is_right { Verdict::Answered } else { self.failed() }
    }

    /// The run must have ended with one line of error that holds all these words, and with status
    /// 1; or, for bad usage, with status 2.
    pub(super) fn refused(&self, words: &[&str]) -> Verdict {
        let mut lines = self.stderr.lines().filter(|line| !line.starts_with(" WARN"));
        let is_clear = |line: &str| words.iter().all(|word| line.contains(word));
        let is_clear =
            lines.next().is_some_and(|line| line.starts_with("error: ") && is_clear(line));
        match (self.status, lines.next()) {
            (Some(1), None) | (Some(2), _) if is_clear => Verdict::Refused,
            _ => self.failed(),
        }
    }

    pub(super) fn failed(&self) -> Verdict {
        let Self { status, stdout, stderr } = self;
        let start = |text: &str| text.chars().take(300).collect::<String>();
        Verdict::Failed(format!("status {status:?}, {:?}, {:?}", start(stderr), start(stdout)))
    }
}
