//! Progress bars, which show only on a terminal and vanish when the work ends.

use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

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
    styled(ProgressBar::new(total), label, "{prefix} {wide_bar} {pos}/{len} {msg} {eta}")
}

/// A bar over bytes, or a counter where their total is unknown.
pub(crate) fn bytes(label: &'static str, total: Option<u64>) -> ProgressBar {
    match total {
        Some(total) => styled(ProgressBar::new(total), label, "{prefix} {wide_bar} {bytes} {eta}"),
        None => styled(ProgressBar::no_length(), label, "{prefix} {bytes} {bytes_per_sec}"),
    }
}

fn styled(bar: ProgressBar, label: &'static str, template: &str) -> ProgressBar {
    if bar.is_hidden() {
        return bar;
    }
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    BARS.add(bar).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}
