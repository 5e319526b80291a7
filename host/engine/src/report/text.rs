//! `--format text`: findings with the lines that they are about.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Renderer, Snippet};
use rayon::prelude::*;
use rollguard_runtime::validate::Severity;

use super::clauses::{clauses, fault_and_reasons};
use super::escape::without_log_commands;
use super::plain;
use super::repeats::grouped;
use super::summary::summary;
use super::words::{deployed_by, on_disk, with_deployer};
use crate::check::{Diagnostic, Place, Report};
use rollguard_manifests::Position;

/// Places in one file that are at most this many lines from the first share its snippet.
const NEARBY_LINES: usize = 200;

/// A longer line is machine-written, and showing it would help nobody.
const LONGEST_LINE_BYTES: usize = 4096;

pub fn text(report: &Report, colour: bool) -> String {
    snippets(&report.diagnostics, colour) + &summary(report)
}

pub fn snippets(diagnostics: &[Diagnostic], colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let render = |same: &Vec<&Diagnostic>| {
        // The renderer replaces every other control character in a snippet.
        let text = renderer
            .render(&[group(same[0], &same[1..])])
            .replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}");
        without_log_commands(&(text + "\n\n")).into_boxed_str()
    };
    grouped(diagnostics, |_| ()).par_iter().map(render).collect::<Vec<_>>().concat()
}

fn group<'a>(diagnostic: &'a Diagnostic, repeats: &[&Diagnostic]) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut excerpts: Vec<Excerpt> = Vec::new();
    let (fault, reasons) = fault_and_reasons(&diagnostic.message);
    let mut notes = Vec::from_iter(reasons.into_iter().map(|reason| Level::NOTE.message(plain(reason))));
    let related = diagnostic.related.iter().map(|place| (place, AnnotationKind::Context));
    for (place, kind) in std::iter::once((&diagnostic.place, AnnotationKind::Primary)).chain(related) {
        let mut position = place.position();
        let rendered = position.as_mut().and_then(|position| position.rendered.take());
        let mut show = |position, kind, label| {
            let mark = Mark { position, kind, label };
            excerpts.iter_mut().any(|excerpt| excerpt.try_add(&mark)) || {
                let mut excerpt = Excerpt::default();
                excerpt.try_add(&mark).then(|| excerpts.push(excerpt)).is_some()
            }
        };
        let is_shown = match (position, rendered) {
            (Some(nearest), Some(rendered)) if std::ptr::eq(place, &diagnostic.place) => {
                show(nearest, kind, "rendered from here") & show(*rendered, kind, &place.label)
            }
            (_, Some(rendered)) => show(*rendered, kind, &place.label),
            (position, None) => position.is_some_and(|position| show(position, kind, &place.label)),
        };
        if !is_shown {
            notes.push(Level::NOTE.message(in_words(place)));
        }
    }
    let manifest = &diagnostic.place.manifest;
    let is_named = fault.contains(&format!("{} `{}`", manifest.id.kind, manifest.id.name));
    if is_named && (manifest.deployer().is_some() || !repeats.is_empty()) {
        notes.push(Level::NOTE.message(format!("in {}", plain(&with_deployer(manifest)))));
    } else if let Some(by) = deployed_by(manifest) {
        notes.push(Level::NOTE.message(plain(&by).into_owned()));
    }
    if !repeats.is_empty() {
        let line = |found: &&Diagnostic| {
            let place = on_disk(found).filter(|place| Some(place) != on_disk(diagnostic).as_ref());
            let place =
                place.map(|(file, line, column)| format!(" at {file}:{line}:{column}")).unwrap_or_default();
            format!("\n- {}", plain(&(with_deployer(&found.place.manifest) + &place)))
        };
        notes.push(Level::NOTE.message(format!(
            "the same in {} more:{}",
            repeats.len(),
            repeats.iter().map(line).collect::<String>()
        )));
    }
    let title = if is_named { fault.to_owned() } else { format!("{manifest}: {fault}") };
    let title = level.primary_title(plain(&title).into_owned()).id(plain(&diagnostic.rule));
    let help = clauses(&diagnostic.help).into_iter().map(|help| Level::HELP.message(plain(help)));
    Group::with_title(title).elements(excerpts.iter().map(Excerpt::snippet)).elements(notes).elements(help)
}

/// For a place whose text cannot be shown: it is in the cluster, or beside a Secret.
fn in_words(place: &Place) -> String {
    let source =
        place.position().map_or_else(|| "in the cluster".to_owned(), |position| position.to_string());
    let words = format!("{source}: {} {}", place.manifest, place.path);
    let label = if place.label.is_empty() { String::new() } else { format!(": {}", place.label) };
    plain(&(words.trim_end().to_owned() + &label)).into_owned()
}

#[derive(Clone)]
struct Mark<'a> {
    position: Position<'a>,
    kind: AnnotationKind,
    label: &'a str,
}

/// Marks that are close together in one file.
#[derive(Default)]
struct Excerpt<'a> {
    marks: Vec<Mark<'a>>,
    first_line: usize,
    bytes: Range<usize>,
}

impl<'a> Excerpt<'a> {
    fn try_add(&mut self, mark: &Mark<'a>) -> bool {
        let Position { file, line, .. } = mark.position;
        let own = file.line(line);
        // Between two lines of a values file there may be a password.
        let reach = if mark.position.is_traced { 1 } else { NEARBY_LINES };
        let (first_line, bytes) = match self.marks.first().map(|first| &first.position) {
            None => (line, own.clone()),
            Some(first) if std::ptr::eq(first.file, file) && first.line.abs_diff(line) <= reach => {
                (self.first_line.min(line), self.bytes.start.min(own.start)..self.bytes.end.max(own.end))
            }
            Some(_) => return false,
        };
        if own.len() > LONGEST_LINE_BYTES || file.is_secret(&bytes) {
            return false;
        }
        self.marks.push(mark.clone());
        (self.first_line, self.bytes) = (first_line, bytes);
        true
    }

    fn snippet(&self) -> Element<'a> {
        let file = self.marks[0].position.file;
        let annotation = |mark: &Mark<'a>| -> Annotation<'a> {
            let Position { span, line, .. } = &mark.position;
            let end = span.end.min(file.line(*line).end);
            let within = span.start.min(end) - self.bytes.start..end - self.bytes.start;
            mark.kind.span(within).label(Some(plain(mark.label)).filter(|label| !label.is_empty()))
        };
        let source = Snippet::source(&file.text[self.bytes.clone()]).path(plain(&file.name));
        source.line_start(self.first_line).annotations(self.marks.iter().map(annotation)).into()
    }
}
