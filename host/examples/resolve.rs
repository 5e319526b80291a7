//! Lists the objects that each object in a folder needs beside it.

use rollguard::check::{Checker, Config};

fn main() -> anyhow::Result<()> {
    let input = rollguard::manifests::read(&["examples/checkout"]);
    for (subject, related) in Checker::new(&Config::default())?.resolve(&input)?.iter() {
        related.iter().for_each(|object| println!("{subject} needs {object}"));
    }
    Ok(())
}
