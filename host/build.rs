//! Compiles the component to native code, so that no run of the program has to.

use std::path::PathBuf;
use std::{env, fs};

#[path = "src/runtime/codegen.rs"]
mod codegen;

use codegen::Bounds;

const COMPONENT: &str = "component/policy.wasm";

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed={COMPONENT}");
    let component = fs::read(COMPONENT)?;
    for (bounds, name) in [(Bounds::Guarded, "guarded.cwasm"), (Bounds::Checked, "checked.cwasm")] {
        let mut config = codegen::config(bounds);
        // Naming the target keeps out CPU features that only the building machine has.
        config.target(&env::var("TARGET")?)?;
        let native = wasmtime::Engine::new(&config)?.precompile_component(&component)?;
        fs::write(PathBuf::from(env::var("OUT_DIR")?).join(name), native)?;
    }
    Ok(())
}
