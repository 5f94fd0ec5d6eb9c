//! Vectors that ask for huge pages once they are large.
//!
//! Faulting a fresh table in by small pages takes longer than filling it, and reading it at random
//! misses the address cache. These are ordinary vectors, and small ones cost nothing extra. The
//! module serves the crates of this workspace, and is no part of the stable interface.

use std::alloc::Layout;
use std::ptr::NonNull;

use allocator_api2::alloc::{AllocError, Allocator, Global};
use bytemuck::Zeroable;

/// The size of a huge page on x86-64 and on most ARM systems.
pub(crate) const HUGE_BYTES: usize = 2 << 20;

/// Like [`Vec::reserve`].
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, additional: usize) {
    if items.capacity() - items.len() < additional {
        items.reserve(additional);
        let bytes = items.capacity() * size_of::<T>();
        if bytes >= HUGE_BYTES {
            advise(items.as_ptr().addr(), bytes);
        }
    }
}

/// Like [`Vec::with_capacity`].
#[inline]
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::new();
    reserve(&mut items, capacity);
    items
}

/// Like `vec![value; len]`, but it writes zeros too, so all of it takes up memory at once.
#[inline]
pub fn filled<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut items = with_capacity(len);
    items.resize(len, value);
    items
}

/// Like `vec![0; len]`, which takes up memory only where it is used.
pub(crate) fn zeros<T: Zeroable>(len: usize) -> Vec<T> {
    let items = bytemuck::zeroed_vec::<T>(len);
    if size_of_val(&items[..]) >= HUGE_BYTES {
        advise(items.as_ptr().addr(), size_of_val(&items[..]));
    }
    items
}

/// Like [`Iterator::collect`], for an iterator that knows its length.
#[inline]
pub fn collect<T>(source: impl IntoIterator<Item = T>) -> Vec<T> {
    let source = source.into_iter();
    let mut items = with_capacity(source.size_hint().0);
    items.extend(source);
    items
}

/// The usual allocator with the same advice, for tables that fill their storage as they get it.
#[derive(Clone, Copy, Default)]
pub(crate) struct HugePages;

#[expect(unsafe_code, reason = "a large hash table spends its time missing the address cache")]
// SAFETY: each call goes to `Global` with its arguments unchanged.
unsafe impl Allocator for HugePages {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = Global.allocate(layout)?;
        if layout.size() >= HUGE_BYTES {
            advise(block.addr().get(), layout.size());
        }
        Ok(block)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller had it from `allocate`.
        unsafe { Global.deallocate(block, layout) }
    }
}

/// Covers every small page that the range touches. Advice on less would split the allocator's
/// mapping, which could then grow only by being copied.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library cannot advise the kernel")]
#[cold]
fn advise(address: usize, bytes: usize) {
    // SAFETY: neither call reads or changes any memory. A kernel that refuses is only slower.
    unsafe {
        let before = address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let start = std::ptr::without_provenance_mut(address - before);
        libc::madvise(start, before + bytes, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_address: usize, _bytes: usize) {}
