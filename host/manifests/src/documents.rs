//! Reads the documents of a file.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Result, anyhow, ensure};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::manifest::Source;
use super::objects::Contents;
use super::skip::PIPE;
use super::source::Document;
use super::syntax::limits::{ALIAS_GROWTH, DOCUMENTS, FILE_BYTES};
use super::syntax::tree::SyntaxError;
use super::syntax::{json, yaml};
use super::{Input, Manifest, Skip, SourceFile, template};

/// Fewer documents than this are not worth sharing between threads.
const DOCUMENTS_PER_TASK: usize = 32;

/// A file with more broken documents than this was not meant to hold manifests.
const MOST_LISTED_PROBLEMS: usize = 100;

/// If the user `named` the file, a document that is no object is an error. Otherwise it is passed over.
pub fn read(file: SourceFile, named: bool) -> Input {
    read_within_limits(file, named).unwrap_or_else(Input::failed)
}

fn read_within_limits(mut file: SourceFile, named: bool) -> Result<Input> {
    let (spans, broken_stream) = split(&mut file);
    ensure!(spans.len() <= DOCUMENTS, "{}: it has more than {DOCUMENTS} documents; split it", file.name);
    let json_bytes = AtomicUsize::new(0);
    let read_one = |span| contents(&file, span, &json_bytes);
    let parsed: Vec<_> = spans.par_iter().with_min_len(DOCUMENTS_PER_TASK).map(read_one).collect();
    ensure!(
        json_bytes.into_inner() <= FILE_BYTES,
        "{}: as JSON, with its aliases expanded, it is larger than the limit of {} MiB; split it",
        file.name,
        FILE_BYTES >> 20
    );

    let mut problems = Vec::from_iter(broken_stream);
    let mut template_at =
        problems.iter().find_map(|problem| template::action_in(&file, 0..file.text.len(), problem));
    let (mut found, mut lost) = (Vec::new(), Vec::new());
    for (span, contents) in spans.into_iter().zip(parsed) {
        // What cannot be read may be a Secret too.
        let has_secret = contents.as_ref().map_or(true, |read| read.has_secret);
        match contents {
            Ok(Contents { objects, stray, mistyped, overwritten, .. }) => {
                found.extend(objects.into_iter().map(|object| (file.documents.len(), object)));
                problems.extend(stray.filter(|_| named));
                lost.extend(
                    mistyped
                        .filter(|_| !named)
                        .map(|why| (why, "write `apiVersion` and `kind` exactly like that")),
                );
                lost.extend(overwritten.map(|why| (why, "put a line with `---` between objects")));
            }
            // Other tools read YAML that has no JSON form.
            Err(problem)
                if problem.is_valid_yaml && !named && !file.text[span.clone()].contains("apiVersion") =>
            {
                let action = || template::action_in(&file, span.clone(), &problem);
                template_at = template_at.or_else(|| action().filter(|_| file.text.contains("apiVersion")));
            }
            Err(problem) => {
                template_at = template_at.or_else(|| template::action_in(&file, span.clone(), &problem));
                problems.push(problem);
            }
        }
        file.documents.push(Document { span, has_secret, tree: OnceLock::new() });
    }

    if let Some(offset) = template_at {
        let place = file.position(offset..offset);
        ensure!(!named, "{place}: this is an unrendered template; pipe in the output of `helm template`");
        let skip =
            Skip::new(&file.name, format!("line {}: this is an unrendered template", place.line), PIPE);
        return Ok(Input { skipped: vec![skip], ..Input::default() });
    }
    if !problems.is_empty() && !named && is_commented_settings(&file) {
        return Ok(Input::default());
    }
    let errors = describe(&file, &problems);
    let skip = |(SyntaxError { offset, message, .. }, help)| {
        Skip::new(&file.name, format!("line {}: {message}", file.position(offset..offset).line), help)
    };
    let skipped = lost.into_iter().map(skip).collect();
    let file = Arc::new(file);
    let manifest = |(document, (node, id, json))| {
        Arc::new(Manifest {
            source: Source::Text { file: file.clone(), document, node },
            ..Manifest::new(id, json)
        })
    };
    Ok(Input { manifests: found.into_iter().map(manifest).collect(), errors, skipped, ..Input::default() })
}

fn describe(file: &SourceFile, problems: &[SyntaxError]) -> Vec<anyhow::Error> {
    let (listed, rest) = problems.split_at(problems.len().min(MOST_LISTED_PROBLEMS));
    let one =
        |SyntaxError { offset, message, .. }: &_| anyhow!("{}: {message}", file.position(*offset..*offset));
    let others = rest.first().map(|_| anyhow!("{}: {} more documents cannot be read", file.name, rest.len()));
    listed.iter().map(one).chain(others).collect()
}

/// Text that starts like JSON is JSON, unless it turns out to be YAML's flow style.
pub fn split(file: &mut SourceFile) -> (Vec<Range<usize>>, Option<SyntaxError>) {
    let documents = || yaml::split(&file.text);
    if !file.text.trim_start().starts_with(['{', '[']) {
        return (documents(), None);
    }
    let (values, error) = json::split(&file.text);
    if error.is_some() {
        let documents = documents();
        // A YAML reader stops after one value, and would hide what is wrong with a stream.
        let is_stream = !values.is_empty() && documents.len() == 1 && !is_only_comments_after(file, &values);
        if !is_stream && (documents.len() > 1 || file.parse(&documents[0]).is_ok()) {
            return (documents, None);
        }
    }
    file.is_json = true;
    (values, error)
}

fn is_only_comments_after(file: &SourceFile, values: &[Range<usize>]) -> bool {
    let is_comment = |line: &str| line.trim_start().chars().next().is_none_or(|first| first == '#');
    matches!(values, [only] if file.text[only.end..].lines().all(is_comment))
}

/// Such as `tsconfig.json`, which is not meant to be strict JSON.
fn is_commented_settings(file: &SourceFile) -> bool {
    let has_comments = file.text.contains("//") || file.text.contains("/*");
    has_comments && file.name.ends_with(".json") && !file.text.contains("apiVersion")
}

/// Adds the document's size to the file's `json_bytes`, and keeps nothing once that is too large.
fn contents(
    file: &SourceFile,
    span: &Range<usize>,
    json_bytes: &AtomicUsize,
) -> Result<Contents, SyntaxError> {
    let tree = file.skim(span)?;
    let Some(root) = tree.root() else { return Ok(Contents::default()) };
    let bytes = tree.json_bytes(root);
    if bytes > span.len().saturating_mul(ALIAS_GROWTH).clamp(1 << 20, FILE_BYTES) {
        let message = "aliases make this document too large; write out what it needs";
        return Err(SyntaxError::new(span.start + tree.span(root).start, message));
    }
    if json_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > FILE_BYTES {
        return Ok(Contents::default());
    }
    Ok(Contents { overwritten: overwritten(file, span)?, ..Contents::of(&tree, root, span.start)? })
}

/// With no `---` between two objects, kubectl applies only the second and says nothing.
fn overwritten(file: &SourceFile, span: &Range<usize>) -> Result<Option<SyntaxError>, SyntaxError> {
    static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nkind:"));
    let text = &file.text[span.clone()];
    let starts = text.starts_with("kind:").then_some(0).into_iter();
    let mut kinds = starts.chain(KIND.find_iter(text.as_bytes()).map(|newline| newline + 1)).peekable();
    let mut first_lost = None;
    while let Some(lost) = kinds.next().filter(|_| kinds.peek().is_some()) {
        // Its values would pass into the next object, and be printed with that.
        let mut words =
            text[lost..].lines().take(1).flat_map(|line| line.split(|c: char| !c.is_alphabetic()));
        if words.any(|word| word.eq_ignore_ascii_case("Secret")) {
            let message = "this Secret runs into the next object; put a line with `---` between them";
            return Err(SyntaxError::new(span.start + lost, message));
        }
        first_lost.get_or_insert(span.start + lost);
    }
    let message = "this object is lost: the next one has no `---` before it, and overwrites it";
    Ok(first_lost.filter(|_| text.matches("apiVersion:").count() > 1).map(|at| SyntaxError::new(at, message)))
}
