//! Writes a repaired file.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};

use anyhow::{Result, ensure};
use rollguard_manifests::SourceFile;

/// Writes in place, which keeps the file's links, owner and attributes, and leaves no draft behind.
///
/// Blank lines stand in for the difference in length, so the file is whole between any two steps.
pub fn overwrite(source: &SourceFile, text: &str) -> Result<()> {
    let encoding = source.stored_as.unwrap_or_default();
    let (old, new) = (encoding.encode(&source.text), encoding.encode(text));
    // It may have been reached through a link too.
    if fs::read(&source.path)? == new {
        return Ok(());
    }
    ensure!(!fs::metadata(&source.path)?.permissions().readonly(), "it is read-only");
    let mut file = File::options().read(true).write(true).open(&source.path)?;
    let mut found = Vec::new();
    file.read_to_end(&mut found)?;
    ensure!(found == old, "it changed while it was being checked");

    // A full disk shows here, before any of the old text is lost.
    if let Err(error) = file.write_all(&vec![b'\n'; new.len().saturating_sub(old.len())]) {
        file.set_len(old.len() as u64)?;
        return Err(error.into());
    }
    let length = new.len() as u64;
    let mut padded = new;
    padded.resize(padded.len().max(old.len()), b'\n');
    file.rewind()?;
    file.write_all(&padded)?;
    file.set_len(length)?;
    Ok(file.sync_all()?)
}
