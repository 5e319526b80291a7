//! The settings that shape native code. The build script compiles with the same ones.

pub(crate) fn config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    // Traps are told apart by their code, so tables for backtraces would only slow loading.
    config.generate_address_map(false);
    config.wasm_backtrace_max_frames(None);
    config.native_unwind_info(cfg!(windows));
    config
}
