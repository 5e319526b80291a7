//! `--format text`: findings with the lines that they are about.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Renderer, Snippet};
use rayon::prelude::*;
use rollguard_runtime::validate::Severity;

use super::escape::without_log_commands;
use super::{counted, plain, severity_name};
use crate::check::{Diagnostic, Place};
use rollguard_manifests::Position;

/// Places in one file that are at most this many lines from the first share its snippet.
const NEARBY_LINES: usize = 200;

/// A longer line is machine-written, and showing it would help nobody.
const LONGEST_LINE_BYTES: usize = 4096;

pub fn text(diagnostics: &[Diagnostic], objects: usize, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let render = |found| {
        // The renderer replaces every other control character in a snippet.
        let text = renderer.render(&[group(found)]).replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}");
        without_log_commands(&(text + "\n\n")).into_boxed_str()
    };
    let mut parts: Vec<_> = diagnostics.par_iter().map(render).collect();
    parts.push(summary(diagnostics, objects).into());
    parts.concat()
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut excerpts: Vec<Excerpt> = Vec::new();
    let mut unshown = Vec::new();
    let related = diagnostic.related.iter().map(|place| (place, AnnotationKind::Context));
    for (place, kind) in std::iter::once((&diagnostic.place, AnnotationKind::Primary)).chain(related) {
        let mark = place.position().map(|position| Mark { position, kind, label: &place.label });
        let is_shown = mark.is_some_and(|mark| {
            excerpts.iter_mut().any(|excerpt| excerpt.try_add(&mark)) || {
                let mut excerpt = Excerpt::default();
                excerpt.try_add(&mark).then(|| excerpts.push(excerpt)).is_some()
            }
        });
        if !is_shown {
            unshown.push(Level::NOTE.message(in_words(place)));
        }
    }
    let title = level.primary_title(plain(&diagnostic.message)).id(plain(&diagnostic.rule));
    let help =
        Some(&diagnostic.help).filter(|help| !help.is_empty()).map(|help| Level::HELP.message(plain(help)));
    Group::with_title(title).elements(excerpts.iter().map(Excerpt::snippet)).elements(unshown).elements(help)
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
        let (first_line, bytes) = match self.marks.first().map(|first| &first.position) {
            None => (line, own.clone()),
            Some(first) if std::ptr::eq(first.file, file) && first.line.abs_diff(line) <= NEARBY_LINES => {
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

fn summary(diagnostics: &[Diagnostic], objects: usize) -> String {
    let counts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .map(|severity| (diagnostics.iter().filter(|found| found.severity == severity).count(), severity))
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| counted(count, severity_name(severity)))
        .collect();
    let found = if counts.is_empty() { "nothing wrong".to_owned() } else { counts.join(", ") };
    let fixable = match diagnostics.iter().filter(|found| crate::fix::is_possible(found)).count() {
        0 => String::new(),
        count => format!(" `--fix` can repair {count}."),
    };
    format!("Checked {}: {found}.{fixable}\n", counted(objects, "object"))
}
