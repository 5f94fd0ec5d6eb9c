//! Counting the heap without changing what it costs.
#![expect(unsafe_code, reason = "an allocator cannot be written without")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, counted. `peak_alloc` would copy each block that grows and fill each
/// zeroed one, where the system only remaps pages, and so overstate the cost of large inputs.
struct Counted;

#[global_allocator]
static HEAP: Counted = Counted;

fn count(block: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
    if !block.is_null() {
        let change = new_size.wrapping_sub(old_size);
        let in_use = IN_USE.fetch_add(change, Relaxed).wrapping_add(change);
        if in_use > PEAK.load(Relaxed) {
            PEAK.fetch_max(in_use, Relaxed);
        }
    }
    block
}

// SAFETY: each call goes to `System` with its arguments unchanged.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        count(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        count(unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        count(unsafe { System.realloc(block, layout, size) }, layout.size(), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) };
        count(block, layout.size(), 0);
    }
}

/// Starts a measurement; the result gives the most bytes that have been added since.
pub(crate) fn watch() -> impl Fn() -> usize {
    let before = IN_USE.load(Relaxed);
    PEAK.store(before, Relaxed);
    move || PEAK.load(Relaxed) - before
}

/// Hands freed pages back to the system. glibc keeps blocks of up to 32 MB for reuse, so only a
/// repeated call on a larger input would pay for its pages, as every first call does.
pub(crate) fn release_free_pages() {
    // SAFETY: it has no preconditions, and touches no block that is in use.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
