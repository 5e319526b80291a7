//! The settings that shape native code. The runtime's build script compiles with the same ones.

/// How a sandbox is kept inside its memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    /// By 4 GiB of unmapped address space, which costs no time.
    Guarded,
    /// By a check at every access, for a process whose address space is capped.
    Checked,
}

pub fn config(bounds: Bounds) -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    // Traps are told apart by their code, so tables for backtraces would only slow loading.
    config.generate_address_map(false);
    config.wasm_backtrace_max_frames(None);
    config.native_unwind_info(cfg!(windows));
    if bounds == Bounds::Checked {
        config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10);
    }
    config
}
