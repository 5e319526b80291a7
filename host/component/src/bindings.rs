//! Types and calls generated from the component's WIT.

wasmtime::component::bindgen!({
    path: "policy.wit",
    world: "policy",
    additional_derives: [PartialEq, serde::Serialize],
});

pub use exports::rollguard::policy as interfaces;
pub use rollguard::policy::types;
