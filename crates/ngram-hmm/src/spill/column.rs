//! A list of plain numbers that is written once and read in order.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use markov_core::huge_pages;
use markov_core::io::FileError;
use markov_core::model_file::Array;

use super::Budget;

/// Some elements of a column, unless its file failed.
pub(crate) type Part<'a, T> = io::Result<Cow<'a, [T]>>;

pub(crate) struct Column<T> {
    head: Head<T>,
    head_length: usize,
    tail: Vec<T>,
    /// The length at which the tail moves to the file.
    buffer: usize,
}

/// The elements before the tail.
enum Head<T> {
    Memory(Array<T>),
    File(Mutex<File>),
}

impl<T: Pod> Column<T> {
    pub(crate) fn new(budget: Budget) -> Self {
        Self { buffer: budget.buffer::<T>(), ..Array::default().into() }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.head_length + self.tail.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, element: T) -> io::Result<()> {
        huge_pages::reserve(&mut self.tail, 1);
        self.tail.push(element);
        if self.tail.len() >= self.buffer { self.spill(&[]) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn extend(&mut self, elements: &[T]) -> io::Result<()> {
        if self.tail.len() + elements.len() >= self.buffer {
            return self.spill(elements);
        }
        huge_pages::reserve(&mut self.tail, elements.len());
        self.tail.extend_from_slice(elements);
        Ok(())
    }

    /// Moves the tail, and then `more`, to the file.
    #[cold]
    fn spill(&mut self, more: &[T]) -> io::Result<()> {
        if let Head::Memory(_) = self.head {
            self.head = Head::File(Mutex::new(tempfile::tempfile().map_err(in_temporary_folder)?));
        }
        if let Head::File(file) = &mut self.head {
            let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::End(0))
                .and_then(|_| file.write_all(bytemuck::cast_slice(&self.tail)))
                .and_then(|()| file.write_all(bytemuck::cast_slice(more)))
                .map_err(in_temporary_folder)?;
        }
        self.head_length += self.tail.len() + more.len();
        self.tail.clear();
        Ok(())
    }

    /// The elements in `range`, borrowed where they are in memory.
    pub(crate) fn load(&self, range: Range<usize>) -> io::Result<Cow<'_, [T]>> {
        let in_tail = |index: usize| index.saturating_sub(self.head_length);
        let tail = &self.tail[in_tail(range.start)..in_tail(range.end)];
        match &self.head {
            _ if tail.len() == range.len() => Ok(tail.into()),
            Head::Memory(array) => Ok(array[range].into()),
            Head::File(file) => {
                let mut elements = huge_pages::filled(T::zeroed(), range.len());
                let (stored, rest) = elements.split_at_mut(range.len() - tail.len());
                rest.copy_from_slice(tail);
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(range.start as u64 * size_of::<T>() as u64))
                    .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(stored)))
                    .map_err(in_temporary_folder)?;
                Ok(elements.into())
            }
        }
    }

    /// All the elements, in parts that suit the cache.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part<'_, T>> {
        let part = self.buffer.min(1 << 14);
        let load = move |start: usize| self.load(start..self.len().min(start.saturating_add(part)));
        (0..self.len()).step_by(part).map(load)
    }

    pub(crate) fn cursor(&self) -> Cursor<'_, T> {
        self.cursor_over(0..self.len())
    }

    pub(crate) fn cursor_over(&self, unread: Range<usize>) -> Cursor<'_, T> {
        Cursor { column: self, unread, buffer: self.buffer, part: Cow::Borrowed(&[]), at: 0 }
    }

    /// Takes the elements, and leaves none.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Array::default().into())
    }

    /// All the elements in memory, which are not copied if they were added there.
    pub(super) fn into_vec(self) -> io::Result<Vec<T>> {
        if self.head_length == 0 {
            Ok(self.tail)
        } else {
            Ok(self.load(0..self.len())?.into_owned())
        }
    }

    pub(crate) fn into_array(self) -> io::Result<Array<T>> {
        Ok(Array::from(&*self.load(0..self.len())?))
    }
}

impl<T: Pod> From<Array<T>> for Column<T> {
    /// A column for reading only.
    fn from(array: Array<T>) -> Self {
        let head_length = array.len();
        Self { head: Head::Memory(array), head_length, tail: Vec::new(), buffer: usize::MAX }
    }
}

fn in_temporary_folder(error: io::Error) -> io::Error {
    let place = format!("a temporary file in {}", std::env::temp_dir().display());
    io::Error::new(error.kind(), FileError::new(place, error))
}

/// Reads a column from start to end.
pub(crate) struct Cursor<'a, T: Pod> {
    column: &'a Column<T>,
    /// What follows `part`.
    unread: Range<usize>,
    /// How many elements are read at once.
    buffer: usize,
    part: Cow<'a, [T]>,
    at: usize,
}

impl<T: Pod> Cursor<'_, T> {
    /// Holds at most `elements` in memory, for when many cursors are open.
    pub(crate) fn holding(self, elements: usize) -> Self {
        Self { buffer: self.buffer.min(elements), ..self }
    }

    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        self.part.len() - self.at + self.unread.len()
    }

    #[inline]
    pub(crate) fn next(&mut self) -> io::Result<T> {
        Ok(self.take(1)?[0])
    }

    /// The element after the next `distance`, if it is in memory.
    #[inline]
    pub(super) fn peek(&self, distance: usize) -> Option<T> {
        self.part.get(self.at + distance).copied()
    }

    /// The next `count` elements.
    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> io::Result<&[T]> {
        if self.at + count > self.part.len() {
            self.refill(count)?;
        }
        self.at += count;
        Ok(&self.part[self.at - count..self.at])
    }

    #[cold]
    fn refill(&mut self, count: usize) -> io::Result<()> {
        let (left, end) = (self.remaining(), self.unread.end);
        if count > left {
            return Err(io::Error::other("the tables of n-grams do not fit together"));
        }
        self.unread.start = end - left + count.max(self.buffer).min(left);
        (self.part, self.at) = (self.column.load(end - left..self.unread.start)?, 0);
        Ok(())
    }
}
