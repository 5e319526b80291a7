//! The binary's allocator, and what it does when memory is short.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::num::NonZero;

use mimalloc::MiMalloc;
use rollguard_runtime::address_space;

use crate::cli::Outcome;

/// A thread maps a stack, a heap and a sandbox of its own.
const ADDRESS_SPACE_PER_THREAD: usize = 512 << 20;

/// Under a cap on address space, starts only the threads that fit.
pub fn fit_threads() {
    let Some(cap) = address_space::cap() else { return };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let threads = (cap / ADDRESS_SPACE_PER_THREAD).clamp(1, cores);
    if rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().is_err() {
        exhausted();
    }
}

/// Ends the run with a message and a documented status, where Rust would abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each call goes to mimalloc unchanged, and its answer comes back unchanged or not at all.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { exhausted() } else { block }
}

#[cold]
fn exhausted() -> ! {
    let _ = std::io::stderr().write_all(b"error: out of memory; allow more, or give less input at once\n");
    std::process::exit(Outcome::Failed as i32)
}
