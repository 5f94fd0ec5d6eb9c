//! Work on a stream from many threads, with the results in the stream's order.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Block;

/// This much input at once shows that it is not waiting on answers, so threads are worth starting.
const BULK_BYTES: usize = 16 << 10;

/// How many finished blocks each thread may leave waiting for a slower one.
const BACKLOG_PER_THREAD: usize = 4;

/// Reads blocks, works on them from up to `threads` threads, and hands the results to `write` in
/// input order, in bounded memory.
///
/// - `read` fills a block, as [`Input::next_block`](super::Input::next_block) does.
/// - `new_worker` makes one thread's closure, which owns that thread's scratch space. The closure
///   puts a block's result into an `Out`.
/// - `write` takes each result as soon as all earlier ones are written, and must leave it empty,
///   since it is used again. Where a worker fails, what it had produced is written first.
///
/// Threads start only once input comes in bulk, so a one-line run pays nothing for them.
///
/// # Errors
///
/// The first error in input order, from any of the three.
///
/// ```
/// use markov_core::io::{Block, FileError, Input, after_last_newline, map_in_order};
///
/// let (mut input, mut all) = (Input::from_text("words", "a\nb\n"), String::new());
/// map_in_order::<String, FileError, _>(
///     4,
///     |block| input.next_block(block, after_last_newline),
///     || |block: &Block, out: &mut String| Ok(out.push_str(&block.text.to_uppercase())),
///     |out| Ok(all.extend(out.drain(..))),
/// )?;
/// assert_eq!(all, "A\nB\n");
/// # Ok::<(), FileError>(())
/// ```
pub fn map_in_order<Out, E, Worker>(
    threads: usize,
    read: impl FnMut(&mut Block) -> Result<bool, E> + Send,
    new_worker: impl Fn() -> Worker + Sync,
    write: impl FnMut(&mut Out) -> Result<(), E> + Send,
) -> Result<(), E>
where
    Out: Default + Send,
    E: Send,
    Worker: FnMut(&Block, &mut Out) -> Result<(), E>,
{
    let source = Mutex::new(Source { read, next: 0, ended: false });
    let (waiting, spare) = Default::default();
    let sink = Mutex::new(Sink { write, next: 0, waiting, spare, error: None, stopped: false });
    let written = Condvar::new();

    let run = |on_bulk: &mut dyn FnMut()| {
        // Without this, a panicking worker would leave the others waiting for its block.
        let _unblock = OnDrop(|| {
            if std::thread::panicking() {
                lock(&sink).stopped = true;
                written.notify_all();
            }
        });
        let (mut worker, mut block, mut out) = (new_worker(), Block::default(), Out::default());
        loop {
            let Some((number, read)) = lock(&source).fill(&mut block) else { return };
            if block.text.len() + block.following >= BULK_BYTES {
                on_bulk();
            }
            let result = read.and_then(|()| worker(&block, &mut out));
            let mut sink = lock(&sink);
            out = sink.trade(number, out, result);
            written.notify_all();
            let sink = written.wait_while(sink, |sink| {
                !sink.stopped && sink.waiting.len() > threads.saturating_mul(BACKLOG_PER_THREAD)
            });
            if sink.unwrap_or_else(PoisonError::into_inner).stopped {
                return;
            }
        }
    };
    std::thread::scope(|scope| {
        let mut unstarted = 1..threads;
        run(&mut || {
            for _ in unstarted.by_ref() {
                // A thread that the system refuses only means fewer hands.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || run(&mut || ()));
            }
        });
    });
    lock(&sink).error.take().map_or(Ok(()), Err)
}

struct Source<Read> {
    read: Read,
    next: u64,
    ended: bool,
}

impl<E, Read: FnMut(&mut Block) -> Result<bool, E>> Source<Read> {
    /// Reads a block and numbers it. A failed read is numbered too, to be reported in its turn.
    fn fill(&mut self, block: &mut Block) -> Option<(u64, Result<(), E>)> {
        if self.ended {
            return None;
        }
        let result = (self.read)(block);
        self.ended = !matches!(result, Ok(true));
        self.next += 1;
        (!matches!(result, Ok(false))).then(|| (self.next - 1, result.map(drop)))
    }
}

struct Sink<Write, Out, E> {
    write: Write,
    next: u64,
    waiting: BTreeMap<u64, (Out, Result<(), E>)>,
    spare: Vec<Out>,
    error: Option<E>,
    stopped: bool,
}

impl<Out: Default, E, Write: FnMut(&mut Out) -> Result<(), E>> Sink<Write, Out, E> {
    /// Takes a block's result, writes all whose turn has come, and returns an empty `Out`.
    fn trade(&mut self, number: u64, out: Out, result: Result<(), E>) -> Out {
        self.waiting.insert(number, (out, result));
        while !self.stopped
            && let Some((mut out, result)) = self.waiting.remove(&self.next)
        {
            self.error = (self.write)(&mut out).and(result).err();
            self.stopped = self.error.is_some();
            self.spare.push(out);
            self.next += 1;
        }
        self.spare.pop().unwrap_or_default()
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Poison can be ignored, because the scope passes the panic on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
