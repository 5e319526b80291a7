//! Binds the crate to the WIT world.

mod admission;
mod argo_plugin;
mod catalog;
mod change;
mod controllers;
mod drift;
mod json;
mod progress;
mod traffic;
mod upgrade;
mod validate;

#[cfg_attr(not(all(target_arch = "wasm32", feature = "component")), allow(dead_code))]
pub(crate) struct Component;

#[cfg(all(target_arch = "wasm32", feature = "component"))]
#[allow(unsafe_code)]
const _: () = {
    crate::api::generated::export!(Component);

    // Unlike the standard library's copy, this one uses the heap that the linker sets aside.
    #[global_allocator]
    static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
};
