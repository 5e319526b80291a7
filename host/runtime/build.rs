//! Compiles the component to native code, so that no run of the program has to.

use std::path::PathBuf;
use std::{env, fs};

use rollguard_component::COMPONENT;
use rollguard_component::codegen::{self, Bounds};

fn main() -> wasmtime::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    for (bounds, name) in [(Bounds::Guarded, "guarded.cwasm"), (Bounds::Checked, "checked.cwasm")] {
        let mut config = codegen::config(bounds);
        // Naming the target keeps out CPU features that only the building machine has.
        config.target(&env::var("TARGET")?)?;
        let native = wasmtime::Engine::new(&config)?.precompile_component(COMPONENT)?;
        fs::write(PathBuf::from(env::var("OUT_DIR")?).join(name), native)?;
    }
    Ok(())
}
