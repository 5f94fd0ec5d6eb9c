//! Reusable storage that starts on a cache line, and loops over it.

use bytemuck::{Pod, Zeroable};

use crate::huge_pages;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u64; 8]);

/// Numbers that only ever grow in count. What they hold is left over from earlier use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer(Vec<Line>);

impl Buffer {
    /// The first `len` numbers, after growing to hold them.
    #[inline(always)]
    pub(crate) fn first<T: Pod>(&mut self, len: usize) -> &mut [T] {
        let lines = (len * size_of::<T>()).div_ceil(size_of::<Line>());
        if self.0.len() < lines {
            self.grow(lines);
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..len]
    }

    #[inline(always)]
    pub(crate) fn all<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        let additional = lines - self.0.len();
        huge_pages::reserve(&mut self.0, additional);
        self.0.resize(lines, Line::zeroed());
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
