//! Reusable storage that starts on a cache line.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u64; 8]);

/// Numbers that only ever grow in count. What they hold is left over from earlier use.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffer(Vec<Line>);

impl Buffer {
    /// The first `len` numbers, after growing to hold them.
    #[inline(always)]
    pub(super) fn first<T: Pod>(&mut self, len: usize) -> &mut [T] {
        let lines = (len * size_of::<T>()).div_ceil(size_of::<Line>());
        if self.0.len() < lines {
            self.grow(lines);
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..len]
    }

    #[inline(always)]
    pub(super) fn all<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        self.0.resize(lines, Line::zeroed());
    }
}
