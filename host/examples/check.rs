//! Checks a folder, as `rollguard check` does.

use rollguard::check::{Checker, Config};

fn main() -> anyhow::Result<()> {
    let input = rollguard::manifests::read(&["examples/checkout"]);
    let report = Checker::new(&Config::load(None)?)?.check(&input);
    for found in &report.diagnostics {
        println!("{}: {}: {}", found.place.manifest, found.rule, found.message);
    }
    input.errors.into_iter().chain(report.errors).next().map_or(Ok(()), Err)
}
