//! The checkout, and the programs that tasks run.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The checkout that `cargo xtask` was run in.
pub(crate) fn root() -> PathBuf {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).ancestors().nth(1).map(Path::to_owned).unwrap_or_default()
}

pub(crate) fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root());
    command
}

/// Cargo's description of the workspace's own packages.
pub(crate) fn metadata() -> Result<Value> {
    let json = output(cargo().args(["metadata", "--no-deps", "--format-version", "1"]))?;
    Ok(serde_json::from_str(&json)?)
}

pub(crate) fn target_dir() -> Result<PathBuf> {
    Ok(metadata()?["target_directory"].as_str().context("cargo named no target folder")?.into())
}

/// Builds the release binary and returns its path.
pub(crate) fn build_cli() -> Result<PathBuf> {
    output(cargo().args(["build", "--release", "--quiet", "--package", "tagger-cli"]))?;
    Ok(target_dir()?.join(format!("release/tagger-cli{}", env::consts::EXE_SUFFIX)))
}

/// `TAGGER_PYTHON`, or else `python3`.
pub(crate) fn python() -> PathBuf {
    env::var_os("TAGGER_PYTHON").unwrap_or("python3".into()).into()
}

/// Whether [`python`] has all these packages.
pub(crate) fn python_has(packages: &[&str]) -> bool {
    let script =
        "import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))";
    output(Command::new(python()).args(["-c", script]).args(packages)).is_ok()
}

/// A script in `xtask/peers`, held to one thread.
pub(crate) fn peer_script(name: &str) -> Command {
    let mut command = on_one_core(python());
    command.arg(root().join("xtask/peers").join(name));
    command.envs(["OMP", "OPENBLAS", "RAYON"].map(|pool| (format!("{pool}_NUM_THREADS"), "1")));
    // These would hold NumPy to slower kernels than the processor has.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    command
}

/// A program that is kept to one core, where the system has `taskset`.
pub(crate) fn on_one_core(program: impl AsRef<Path>) -> Command {
    let Ok(taskset) = which::which("taskset") else { return Command::new(program.as_ref()) };
    let mut command = Command::new(taskset);
    command.args(["--cpu-list", "0"]).arg(program.as_ref());
    command
}

/// The standard output of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::piped()).output().with_context(|| format!("{command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs a command's program and arguments under GNU `time`, and gives the peak resident memory;
/// without `time`, runs nothing. A child of this process would start with our own peak on record.
pub(crate) fn peak_bytes(command: &Command, input: Stdio) -> Result<Option<usize>> {
    let Some(time) = which::which("time").ok().filter(|_| cfg!(target_os = "linux")) else {
        return Ok(None);
    };
    let (report, mut timed) = (tempfile::NamedTempFile::new()?, Command::new(time));
    timed.args(["--format", "%M", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args()).stdin(input).stdout(Stdio::null());
    output(timed.current_dir(command.get_current_dir().unwrap_or(Path::new("."))))?;
    Ok(Some(fs::read_to_string(report)?.trim().parse::<usize>()? << 10))
}

/// The output of a command that prints a JSON value on each line.
pub(crate) fn json_lines(command: &mut Command) -> Result<Vec<Value>> {
    Ok(output(command)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// Replaces what stands between `<!-- name -->` and `<!-- end -->` in a page of the manual.
pub(crate) fn write_section(page: &str, name: &str, content: &str) -> Result<()> {
    let (path, opening) = (root().join(page), format!("<!-- {name} -->\n"));
    let text = fs::read_to_string(&path).with_context(|| page.to_owned())?;
    let missing = || format!("{page} has no section {name:?}");
    let (before, rest) = text.split_once(&opening).with_context(missing)?;
    let after = &rest[rest.find("<!-- end -->").with_context(missing)?..];
    Ok(fs::write(path, format!("{before}{opening}{content}{after}"))?)
}

/// A Markdown table whose first row is the header.
pub(crate) fn markdown_table(rows: &[Vec<String>]) -> String {
    let mut lines: Vec<_> = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if let Some(header) = rows.first() {
        lines.insert(1, format!("|{}\n", "---|".repeat(header.len())));
    }
    lines.concat()
}
