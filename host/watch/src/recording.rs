//! Recordings: JSON Lines of `{"time", "object"}`, with `"deleted": true` for an object that went.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use rayon::prelude::*;
use rollguard_runtime::Policy;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::item::Item;
use rollguard_manifests::read_text;

/// One object at one time.
pub struct Sighting {
    pub time: Timestamp,
    pub item: Item,
    pub deleted: bool,
}

pub struct Recording {
    /// In order of time.
    pub sightings: Vec<Sighting>,
    /// The last time in it, whatever the object.
    pub end: Option<Timestamp>,
}

#[derive(Deserialize)]
#[serde(expecting = r#"a line like {"time": "2026-03-02T09:00:00Z", "object": {...}}"#)]
struct Line<'a> {
    time: String,
    #[serde(borrow)]
    object: &'a RawValue,
    #[serde(default)]
    deleted: bool,
}

/// What `kubectl get -o json` prints for several objects.
#[derive(Deserialize)]
struct List<'a> {
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

/// Reads files, folders and `-` as one recording. Part of one would mislead, so a bad line fails it.
pub fn read(policy: &Policy, paths: &[PathBuf]) -> Result<Recording> {
    let mut recording = Recording { sightings: Vec::new(), end: None };
    for path in paths.iter().map(|path| files(path)).collect::<Result<Vec<_>>>()?.concat() {
        let (text, _) = read_text(&path)?;
        let lines: Vec<_> = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).collect();
        let parsed: Vec<_> = lines.par_iter().map(|(line, _)| read_line(policy, line)).collect();
        let name = if path == Path::new("-") { Path::new("<stdin>") } else { &path }.display();
        for (line, (_, number)) in parsed.into_iter().zip(lines) {
            let (time, sightings) = line.with_context(|| format!("{name}:{number}"))?;
            recording.end = recording.end.max(Some(time));
            recording.sightings.extend(sightings);
        }
    }
    recording.sightings.sort_by_key(|sighting| (sighting.time, sighting.item.version));
    Ok(recording)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.with_context(|| format!("cannot read {}", path.display()))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")));
    files.sort();
    Ok(files)
}

fn read_line(policy: &Policy, line: &str) -> Result<(Timestamp, Vec<Sighting>)> {
    let Line { time, object, deleted } = serde_json::from_str(line).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        let rule = if error.is_data() { "" } else { "; each line must be one JSON object" };
        anyhow!("column {}: {cause}{rule}", error.column())
    })?;
    let Ok(time) = time.parse() else {
        bail!("`{time}` is not a time like `2026-03-02T09:00:00Z`");
    };
    let objects = serde_json::from_str(object.get()).map_or(vec![object], |List { items }| items);
    let items = objects.into_iter().filter_map(|object| Item::new(policy, object.get()).transpose());
    Ok((time, items.map(|item| Ok(Sighting { time, item: item?, deleted })).collect::<Result<_>>()?))
}

/// Adds to a recording, so that it spans restarts.
pub struct Recorder {
    file: File,
    path: PathBuf,
}

impl Recorder {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path);
        Ok(Self {
            file: file.with_context(|| format!("cannot write to {}", path.display()))?,
            path: path.into(),
        })
    }

    pub fn seen<'a>(&mut self, time: Timestamp, items: impl IntoIterator<Item = &'a Item>) -> Result<()> {
        self.write(items.into_iter().map(|item| line(time, item, "")).collect())
    }

    pub fn deleted(&mut self, time: Timestamp, item: &Item) -> Result<()> {
        self.write(line(time, item, r#","deleted":true"#))
    }

    /// One write, so that a kill leaves no observation half recorded.
    fn write(&mut self, lines: String) -> Result<()> {
        self.file
            .write_all(lines.as_bytes())
            .with_context(|| format!("cannot write to {}", self.path.display()))
    }
}

fn line(time: Timestamp, item: &Item, more_fields: &str) -> String {
    format!("{{\"time\":\"{time}\",\"object\":{}{more_fields}}}\n", item.json)
}
