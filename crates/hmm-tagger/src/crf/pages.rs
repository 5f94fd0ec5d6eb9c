//! Storage for large tables that are read at random.

use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

/// From this size up, huge pages save more in page faults and address translation than they cost.
const HUGE_BYTES: usize = 2 << 20;

/// Items that start as zeros, and take up memory only once they are used.
pub(super) struct Pages<T> {
    map: Option<MmapMut>,
    item: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub(super) fn new(len: usize) -> Self {
        let map = MmapMut::map_anon(len * size_of::<T>());
        let map = map.unwrap_or_else(|_| handle_alloc_error(Layout::new::<T>()));
        if map.len() >= HUGE_BYTES {
            // This is only a hint, which a system may refuse.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Self { map: Some(map), item: PhantomData }
    }

    /// The first `len` items, after growing to hold them.
    #[inline(always)]
    pub(super) fn first(&mut self, len: usize) -> &mut [T] {
        if self.len() < len {
            self.grow(len);
        }
        &mut self[..len]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let most = (12 * HUGE_BYTES / size_of::<T>()).max(2 * len);
        let mut larger = Self::new((48 * len).min(most));
        larger[..self.len()].copy_from_slice(self);
        *self = larger;
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { map: None, item: PhantomData }
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.map.as_ref().map_or(&[], |map| bytemuck::cast_slice(map))
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.map.as_mut().map_or(&mut [], |map| bytemuck::cast_slice_mut(map))
    }
}
