//! Timing one feature on one input.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use anyhow::Result;

use super::Bench;
use crate::{heap, workspace};

/// What has taken this long is not run again.
const PATIENCE_SECONDS: f64 = 5.0;
const MIN_RUNS: usize = 5;
/// A call that adds this much heap gets fresh pages on each run.
const FRESH_PAGES_FROM_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Tiny,
    Usual,
    Large,
}

/// The way in which users reach a feature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Interface {
    Library,
    Cli,
    /// The binary, with its output kept in a file.
    ToFile,
    /// No interface, but the floor under a command's reading and writing.
    Copy,
}

#[derive(Clone, Copy)]
pub(super) struct Measure {
    /// The best run.
    pub(super) seconds: f64,
    /// The most heap that a call added, or a process's peak resident memory.
    pub(super) peak_bytes: Option<usize>,
}

pub(super) struct Peer {
    pub(super) name: String,
    pub(super) seconds: f64,
    pub(super) against: Interface,
    /// How many times faster we mean to be.
    pub(super) target: f64,
}

pub(super) struct Record {
    pub(super) feature: String,
    pub(super) size: Size,
    pub(super) input: String,
    pub(super) library: Option<Measure>,
    pub(super) cli: Option<Measure>,
    pub(super) to_file: Option<Measure>,
    /// A plain copy of the bytes that the command reads and writes.
    pub(super) copy: Option<Measure>,
    /// Whether the algorithm is linear in what the sizes vary.
    pub(super) linear: bool,
    pub(super) peers: Vec<Peer>,
}

impl Record {
    /// Takes each time that a later round of the same row has bettered.
    pub(super) fn improve(&mut self, later: Self) {
        let ours = [&mut self.library, &mut self.cli, &mut self.to_file, &mut self.copy];
        for (best, new) in
            ours.into_iter().zip([later.library, later.cli, later.to_file, later.copy])
        {
            *best = best.iter().copied().chain(new).min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        }
        for (best, new) in self.peers.iter_mut().zip(later.peers) {
            best.seconds = best.seconds.min(new.seconds);
        }
    }
}

/// A row of results that is being filled.
pub(super) struct Case<'a> {
    bench: &'a Bench<'a>,
    row: usize,
}

impl<'a> Case<'a> {
    pub(super) fn new(bench: &'a Bench, feature: &str, size: Size, input: String) -> Self {
        eprintln!("{feature}: {input}");
        let (mut records, feature) = (bench.records.borrow_mut(), feature.to_owned());
        records.push(Record {
            feature,
            size,
            input,
            library: None,
            cli: None,
            to_file: None,
            copy: None,
            linear: true,
            peers: Vec::new(),
        });
        Self { bench, row: records.len() - 1 }
    }

    /// Times a library call.
    pub(super) fn library<T>(&self, mut call: impl FnMut() -> Result<T>) -> Result<Measure> {
        heap::release_free_pages();
        let added = heap::watch();
        let prepare = || {
            if added() >= FRESH_PAGES_FROM_BYTES {
                heap::release_free_pages();
            }
        };
        let seconds = best_seconds(prepare, || call().map(|result| drop(black_box(result))))?;
        let measure = Measure { seconds, peak_bytes: Some(added()) };
        self.bench.records.borrow_mut()[self.row].library = Some(measure);
        Ok(measure)
    }

    /// Times the whole process of the binary, with its output thrown away. The arguments may end
    /// with `< FILE`.
    pub(super) fn cli(&self, arguments: &str) -> Result<Measure> {
        let (arguments, file) =
            arguments.split_once(" < ").map_or((arguments, None), |(arguments, name)| {
                (arguments, Some(self.bench.scratch(name)))
            });
        let input =
            || file.as_ref().map_or(Ok(Stdio::null()), |file| File::open(file).map(Stdio::from));
        // The run that measures memory is also the first of the timed ones.
        let mut command = self.bench.command(arguments);
        let started = Instant::now();
        let peak_bytes = workspace::peak_bytes(&command, input()?)?;
        let first = peak_bytes.map_or(f64::INFINITY, |_| started.elapsed().as_secs_f64());
        let mut seconds = first;
        if peak_bytes.is_none() || first < PATIENCE_SECONDS {
            seconds = first.min(process_seconds(|| {
                Ok(command.stdin(input()?).stdout(Stdio::null()).output()?)
            })?);
        }
        let measure = Measure { seconds, peak_bytes };
        self.bench.records.borrow_mut()[self.row].cli = Some(measure);
        Ok(measure)
    }

    /// Times a command that prints much with its output in a new file, and a plain copy of that
    /// file, after reading the scratch files that the command `reads`.
    pub(super) fn beside_copy(&self, arguments: &str, reads: &[&str]) -> Result<()> {
        let path = |name| self.bench.scratch(name);
        let into = |name, fill: &dyn Fn(File) -> Result<()>| {
            let remove = || drop(fs::remove_file(path(name)));
            let seconds = best_seconds(remove, || fill(File::create(path(name))?))?;
            anyhow::Ok(Some(Measure { seconds, peak_bytes: None }))
        };
        // Behind `dyn`, the bytes pass through the program, and not from file to file in the kernel.
        let pour = |name, mut to: &mut dyn Write| {
            io::copy(&mut BufReader::with_capacity(1 << 17, File::open(path(name))?), &mut to)
        };
        let to_file = into("printed", &|file| {
            workspace::output(self.bench.command(arguments).stdout(file)).map(drop)
        })?;
        let copy = into("copied", &|mut file| {
            reads.iter().try_for_each(|name| pour(name, &mut io::sink()).map(drop))?;
            Ok(pour("printed", &mut file).map(drop)?)
        })?;
        let record = &mut self.bench.records.borrow_mut()[self.row];
        (record.to_file, record.copy) = (to_file, copy);
        Ok(())
    }

    /// Marks an algorithm that is not linear in what the sizes vary, so that its growth is no gap.
    pub(super) fn not_linear(&self) {
        self.bench.records.borrow_mut()[self.row].linear = false;
    }

    /// Records a peer's time for the same job, which `against` should beat `target` times over.
    pub(super) fn peer(&self, name: &str, seconds: f64, against: Interface, target: f64) {
        let peer = Peer { name: name.into(), seconds, against, target };
        self.bench.records.borrow_mut()[self.row].peers.push(peer);
    }
}

/// The best time of a program, which `run` starts afresh and waits for.
pub(super) fn process_seconds(
    mut run: impl FnMut() -> Result<std::process::Output>,
) -> Result<f64> {
    best_seconds(
        || (),
        || {
            let output = run()?;
            anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            Ok(())
        },
    )
}

/// The best wall-clock time of as many runs as fit in 0.1 s; at least five, unless that would
/// go on past 5 s. `prepare` comes before each, untimed.
fn best_seconds(prepare: impl Fn(), mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    let (began, mut best, mut runs) = (Instant::now(), f64::INFINITY, 0);
    while began.elapsed().as_secs_f64() < if runs < MIN_RUNS { PATIENCE_SECONDS } else { 0.1 } {
        prepare();
        let started = Instant::now();
        run()?;
        best = best.min(started.elapsed().as_secs_f64());
        runs += 1;
    }
    Ok(best)
}
