//! Checks a folder, as `rollguard check` does.

use rollguard::check::{Checker, Config};

fn main() -> anyhow::Result<()> {
    let config = Config::load(None)?;
    let input = config.read(&["examples/checkout"]);
    let report = Checker::new(&config)?.check(&input);
    for found in &report.diagnostics {
        println!("{}: {}: {}", found.place.manifest, found.rule, found.message);
    }
    input.errors.into_iter().chain(report.errors).next().map_or(Ok(()), Err)
}
