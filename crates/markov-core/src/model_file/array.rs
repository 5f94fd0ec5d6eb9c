//! Tables of numbers that may live inside a model file.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::Pod;
use bytes::Bytes;

use super::ALIGNMENT;
use crate::huge_pages;

/// Aligns its content to a cache line, as [`ModelReader::embedded`](super::ModelReader::embedded)
/// needs.
#[repr(C, align(64))]
pub struct Aligned<T: ?Sized>(pub T);

/// An immutable slice of plain numbers, either owned or a view into a model file. It starts on a
/// cache line, and is cheap to clone. Hot loops should dereference it once.
///
/// ```
/// let squares = markov_core::model_file::Array::from(vec![1_u16, 4, 9]);
/// assert_eq!(squares[2], 9);
/// assert_eq!(squares.as_ptr().addr() % 64, 0);
/// ```
#[derive(Clone)]
pub struct Array<T> {
    bytes: Bytes,
    element: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// Gives `None` unless `bytes` are whole, aligned elements.
    pub(super) fn view(bytes: Bytes) -> Option<Self> {
        let fits = bytemuck::try_cast_slice::<u8, T>(&bytes).is_ok();
        (fits || bytes.is_empty()).then_some(Self { bytes, element: PhantomData })
    }
}

/// Shifts `bytes` onto a cache line, within their own allocation where it can grow.
pub(super) fn aligned(mut bytes: Vec<u8>) -> Bytes {
    let length = bytes.len();
    bytes.reserve_exact(ALIGNMENT);
    bytes.resize(length + ALIGNMENT, 0);
    let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    bytes.copy_within(..length, start);
    Bytes::from(bytes).slice(start..start + length)
}

impl<T: Pod> From<&[T]> for Array<T> {
    fn from(elements: &[T]) -> Self {
        let mut bytes = huge_pages::with_capacity::<u8>(size_of_val(elements) + ALIGNMENT);
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.resize(start, 0);
        bytes.extend_from_slice(bytemuck::cast_slice(elements));
        Self { bytes: Bytes::from(bytes).slice(start..), element: PhantomData }
    }
}

impl<T: Pod> From<Vec<T>> for Array<T> {
    /// Copies the elements, to align them.
    fn from(elements: Vec<T>) -> Self {
        Self::from(&*elements)
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // The cast fails only for an empty array, whose pointer may be unaligned.
        bytemuck::try_cast_slice(&self.bytes).unwrap_or_default()
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self { bytes: Bytes::new(), element: PhantomData }
    }
}

impl<T> PartialEq for Array<T> {
    /// Compares bytes, not values.
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<T: Pod> fmt::Debug for Array<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{}; {}]", std::any::type_name::<T>(), self.len())
    }
}
