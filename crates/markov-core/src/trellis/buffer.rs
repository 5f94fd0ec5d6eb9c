//! Reusable storage that starts on a cache line, and loops over it.

use bytemuck::Pod;

use crate::huge_pages::{self, HUGE_BYTES};

const LINE_BYTES: usize = 64;

/// Numbers that only ever grow in count. They start as zeros, which take up no memory until they
/// are used, and later hold what earlier use has left.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    /// The first byte on a cache line, or on a huge page if there are enough to fill one.
    start: usize,
}

impl Buffer {
    /// The first `len` numbers, after growing to hold them.
    #[inline(always)]
    pub fn first<T: Pod>(&mut self, len: usize) -> &mut [T] {
        let size = len * size_of::<T>();
        if self.bytes.len() - self.start < size.max(1) {
            *self = self.enlarged(size.max(2 * self.all::<u8>().len()));
        }
        bytemuck::cast_slice_mut(&mut self.bytes[self.start..][..size])
    }

    /// All the numbers that there is room for.
    #[inline(always)]
    pub fn all<T: Pod>(&self) -> &[T] {
        let bytes = &self.bytes[self.start..];
        // The cast fails only before the first use, when the pointer is unaligned.
        bytemuck::try_cast_slice(&bytes[..bytes.len() - bytes.len() % size_of::<T>()])
            .unwrap_or_default()
    }

    #[cold]
    fn enlarged(&self, size: usize) -> Self {
        let (old, alignment) =
            (self.all::<u8>(), if size >= HUGE_BYTES { HUGE_BYTES } else { LINE_BYTES });
        let mut bytes = huge_pages::zeros::<u8>(size + alignment);
        let start = bytes.as_ptr().addr().wrapping_neg() % alignment;
        bytes.truncate(start + size.max(1));
        bytes[start..][..old.len()].copy_from_slice(old);
        Self { bytes, start }
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        self.enlarged(self.all::<u8>().len())
    }
}

/// Sets each `a[i]` to `combine(a[i], b[i])`. Reading a whole block before writing any of it lets
/// the compiler use vectors even for a short column, and without proof that the two are apart.
#[inline(always)]
pub fn zip_lanes<T: Copy>(a: &mut [T], b: &[T], combine: impl Fn(T, T) -> T) {
    let b = &b[..a.len()];
    let (a, b) = zip_blocks::<T, 8>(a, b, &combine);
    let (a, b) = zip_blocks::<T, 4>(a, b, &combine);
    for index in 0..a.len().min(3) {
        a[index] = combine(a[index], b[index]);
    }
}

/// Returns what is left over after whole blocks.
#[inline(always)]
fn zip_blocks<'a, 'b, T: Copy, const LANES: usize>(
    a: &'a mut [T],
    b: &'b [T],
    combine: &impl Fn(T, T) -> T,
) -> (&'a mut [T], &'b [T]) {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks_mut::<LANES>(), b.as_chunks::<LANES>());
    for (a, &b) in a.iter_mut().zip(b) {
        let mut block = *a;
        for lane in 0..LANES {
            block[lane] = combine(block[lane], b[lane]);
        }
        *a = block;
    }
    (a_rest, b_rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growing_and_cloning_keep_the_numbers_on_a_cache_line() {
        let (mut buffer, mut expected) = (Buffer::default().clone(), Vec::new());
        assert!(buffer.all::<u64>().is_empty());
        for len in [0, 1, 9, 1000, HUGE_BYTES / 8 + 1] {
            expected.resize(len, 0_u64);
            for buffer in [&mut buffer.clone(), &mut buffer] {
                assert!(buffer.first::<u64>(len) == expected);
                assert_eq!(buffer.first::<u64>(len).as_ptr().addr() % LINE_BYTES, 0);
            }
            expected.fill(len as u64);
            buffer.first(len).copy_from_slice(&expected);
        }
    }
}
