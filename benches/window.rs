//! Times the window on the large inputs: `cargo bench --features bench -- FOLDER [LARGE_FOLDER]`, or `-- SCAN`.

#[path = "../src/allocator.rs"]
mod allocator;

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};

use allocator::HugePages;

/// Counts the bytes in use. The process's size would hide whatever fits into memory that was freed before.
struct Counting(AtomicUsize);

// SAFETY: every call goes to the program's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { HugePages.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { HugePages.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { HugePages.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.0.fetch_add(size.wrapping_sub(layout.size()), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { HugePages.realloc(block, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

fn main() -> Result<(), String> {
    let folders: Vec<_> =
        std::env::args().skip(1).filter(|word| word != "--bench").map(std::path::PathBuf::from).collect();
    let folder = folders.first().ok_or("give the folder that benches/compare/run.py made its inputs in")?;
    raypick::bench_window(folder, folders.get(1).map(|folder| folder.as_path()), || {
        ALLOCATOR.0.load(Ordering::Relaxed) as f64 / 1e6
    })
}
