//! The program's allocator: the system's, which is asked for huge pages under large blocks.
//!
//! Reading a model is largely filling fresh memory, where Linux otherwise faults every 4 kB. docs/performance.md gives
//! the gain. The library leaves the choice of an allocator to its users.

use std::alloc::{GlobalAlloc, Layout, System};

pub(crate) struct HugePages;

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= 4 << 20 && !block.is_null() {
        // From the start of its page, or the block's mapping would be split and could no longer grow in place.
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no content and no access rights, and an address that doesn't suit it is refused.
        unsafe {
            let lead = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(lead).cast(), lead + size, libc::MADV_HUGEPAGE);
        }
    }
    block
}

// SAFETY: every call goes to the system's allocator unchanged, and so does its result.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
