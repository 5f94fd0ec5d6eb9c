//! Progress bars, which show only on a terminal, once the work has proved long, and
//! vanish when the work ends.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::standard::{is_standard, or_standard_input};

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Standard error for log lines, which go above the bars rather than through them.
pub(crate) struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A bar over `total` steps, such as training passes.
pub(crate) fn steps(label: &'static str, total: u64) -> ProgressBar {
    styled(Some(total), label, "{prefix} {wide_bar} {pos}/{len} {msg} {eta}")
}

/// A bar over the bytes of inputs, or a counter if one is a pipe. There is none while someone types.
pub(crate) fn reading(label: &'static str, paths: &[PathBuf]) -> ProgressBar {
    if or_standard_input(paths).any(is_standard) && io::stdin().is_terminal() {
        return ProgressBar::hidden();
    }
    let size = |path: &Path| Some(path.metadata().ok().filter(|file| file.is_file())?.len());
    match or_standard_input(paths).map(size).sum() {
        None => styled(None, label, "{prefix} {bytes} {bytes_per_sec}"),
        total => styled(total, label, "{prefix} {wide_bar} {bytes} {eta}"),
    }
}

fn styled(total: Option<u64>, label: &'static str, template: &str) -> ProgressBar {
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
    if BARS.is_hidden() {
        return bar;
    }
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    let bar = bar.with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear);
    let waiting = bar.downgrade();
    // Without the thread there is no bar, and no other harm.
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(PATIENCE);
        waiting.upgrade().map(|bar| BARS.add(bar)).map(drop)
    });
    bar
}
