//! The native code that the build script made of the component.

#![allow(unsafe_code)]

use rollguard_component::codegen::Bounds;
use wasmtime::component::Component;
use wasmtime::{Config, Engine};

#[repr(C, align(4096))]
struct PageAligned<T: ?Sized>(T);

static GUARDED: &PageAligned<[u8]> =
    &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/guarded.cwasm")));
static CHECKED: &PageAligned<[u8]> =
    &PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/checked.cwasm")));

pub(super) fn load(config: &Config, bounds: Bounds) -> wasmtime::Result<Component> {
    let code = if bounds == Bounds::Guarded { &GUARDED.0 } else { &CHECKED.0 };
    // This works once, and a security module may forbid it. Then a copy will do.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    if let Ok(component) = in_place::load(config, code) {
        return Ok(component);
    }
    // SAFETY: the build script made these bytes with this version of wasmtime.
    unsafe { Component::deserialize(&Engine::new(config)?, code) }
}

/// Runs the code where it lies in the program's file. To copy it takes a third of a short run.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod in_place {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use wasmtime::component::Component;
    use wasmtime::{Config, CustomCodeMemory, Engine};

    pub fn load(config: &Config, code: &'static [u8]) -> wasmtime::Result<Component> {
        // wasmtime finds code by its address, so two engines cannot share it.
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        wasmtime::ensure!(!IS_TAKEN.swap(true, Ordering::Relaxed), "the code is in use");
        let engine = Engine::new(config.clone().with_custom_code_memory(Some(Arc::new(ReadOnlyData))))?;
        // SAFETY: the build script made these bytes with this version of wasmtime, and they never change.
        unsafe { Component::deserialize_raw(&engine, code.into()) }
    }

    struct ReadOnlyData;

    impl CustomCodeMemory for ReadOnlyData {
        fn required_alignment(&self) -> usize {
            4096
        }

        fn publish_executable(&self, start: *const u8, length: usize) -> wasmtime::Result<()> {
            // SAFETY: these are whole pages of the code. They stay readable, and were never writable.
            match unsafe {
                libc::mprotect(start.cast_mut().cast(), length, libc::PROT_READ | libc::PROT_EXEC)
            } {
                0 => Ok(()),
                _ => Err(std::io::Error::last_os_error().into()),
            }
        }

        fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
            Ok(())
        }
    }
}
