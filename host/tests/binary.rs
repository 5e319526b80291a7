//! Having a test here also makes `cargo test` build the binary that `policies-tests` runs.

use std::process::Command;

#[test]
fn the_binary_knows_its_version() {
    let output = Command::new(env!("CARGO_BIN_EXE_rollguard")).arg("--version").output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        concat!("rollguard ", env!("CARGO_PKG_VERSION"))
    );
}
