//! Standard input from someone who may write a line and wait for its answer.

use std::io::{self, BufRead, IsTerminal, Read, stdin};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use hmm_tagger::text::Pause;

/// A writer that fills a buffer of this size is streaming, however slowly.
const BUFFER_BYTES: usize = 4096;

/// Reports a [`Pause`] when a short message that ends a line is followed by silence.
#[derive(Default)]
pub(super) struct Conversation {
    bytes_read: usize,
    may_be_waiting: bool,
    /// Tells whether more has come, once that is known.
    arrival: Option<Receiver<bool>>,
}

impl Read for Conversation {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let has_more = if std::mem::take(&mut self.may_be_waiting) {
            let arrival = watch()?;
            let patience = Duration::from_millis(if stdin().is_terminal() { 50 } else { 500 });
            match arrival.recv_timeout(patience) {
                Err(RecvTimeoutError::Timeout) => {
                    self.arrival = Some(arrival);
                    return Err(io::Error::other(Pause));
                }
                answer => answer.ok(),
            }
        } else {
            self.arrival.take().and_then(|arrival| arrival.recv().ok())
        };
        // A terminal reports its end only once.
        let length = if has_more == Some(false) { 0 } else { stdin().read(buffer)? };
        self.bytes_read += length;
        // The search for a byte-order mark, in the first three bytes, cannot be taken up again.
        self.may_be_waiting =
            self.bytes_read >= 3 && length < BUFFER_BYTES && buffer[..length].ends_with(b"\n");
        Ok(length)
    }
}

/// Waits on another thread, since standard input has no timeout. A fault is left for the next read.
fn watch() -> io::Result<Receiver<bool>> {
    let (sender, arrival) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let is_over = stdin().lock().fill_buf().is_ok_and(<[u8]>::is_empty);
        sender.send(!is_over)
    })?;
    Ok(arrival)
}
