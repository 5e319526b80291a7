//! Types and calls generated from the component's WIT.

wasmtime::component::bindgen!({
    path: "component/policy.wit",
    world: "policy",
    additional_derives: [PartialEq, serde::Serialize],
});

pub(crate) use exports::rollguard::policy as interfaces;
