//! From a file to native code.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rollguard_component::codegen;
use rollguard_runtime::Error;
use rollguard_runtime::limits::affordable_bounds;
use wasmtime::Engine;
use wasmtime::component::Component;

use super::cache::Entry;

/// Room for a policy that carries a JavaScript or Python interpreter, several times over.
const MOST_FILE_BYTES: usize = 256 << 20;

/// Several times what a policy with an interpreter takes on one slow core.
const MOST_COMPILE_TIME: Duration = Duration::from_secs(300);

pub(super) fn component(path: &Path, cache: Option<&Path>) -> Result<Component, Error> {
    let wasm = read(path).map_err(|error| Error::Load(error.to_string()))?;
    if let Some(fault) = plain_fault(&wasm) {
        return Err(Error::Load(fault));
    }
    let engine = Engine::new(&codegen::config(affordable_bounds())).map_err(Error::load)?;
    let entry = cache.and_then(|folder| Entry::find(folder, &engine, &wasm));
    if let Some(component) = entry.as_ref().and_then(|entry| entry.load(&engine)) {
        return Ok(component);
    }
    let component = within(MOST_COMPILE_TIME, move || Component::from_binary(&engine, &wasm))?
        .map_err(|error| Error::Load(format!("it is not a valid component: {}", error.root_cause())))?;
    if let Some(entry) = entry {
        // A cache that cannot be written costs only time.
        let _ = entry.save(&component);
    }
    Ok(component)
}

/// The compiler cannot be interrupted, so its thread is left to finish.
fn within<T: Send + 'static>(
    time: Duration,
    compile: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let (sender, receiver) = mpsc::channel();
    let started = thread::Builder::new().spawn(move || drop(sender.send(compile())));
    started.map_err(|error| Error::Load(error.to_string()))?;
    receiver
        .recv_timeout(time)
        .map_err(|_| Error::Load(format!("it did not compile within {}s", time.as_secs())))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut wasm = Vec::new();
    File::open(path)?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut wasm)?;
    Ok(wasm)
}

/// The common mistakes, which the compiler would describe in terms of bytes.
fn plain_fault(wasm: &[u8]) -> Option<String> {
    if !wasm.starts_with(b"\0asm") {
        Some("it is not a WebAssembly binary".into())
    } else if wasm.starts_with(b"\0asm\x01\0\0\0") {
        Some("it is a core module, not a component; `wasm-tools component new` makes one from it".into())
    } else if wasm.len() > MOST_FILE_BYTES {
        Some(format!("it is larger than {} MiB", MOST_FILE_BYTES >> 20))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_that_never_ends_is_given_up() {
        let (_never_sends, receiver) = mpsc::channel::<()>();
        let error = within(Duration::from_millis(1), move || receiver.recv()).unwrap_err();
        assert!(error.to_string().contains("did not compile within"), "{error}");
    }
}
