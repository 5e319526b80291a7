//! From a field of Helm's output to the values or the template line that gave it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::template_lines::{self, Line};
use super::{Field, Lead, Site, is_same};
use crate::json::{self, is_scalar, items, scalar_text};
use crate::render::{CHART, Job};
use crate::repository::File;
use crate::{Manifest, Position};

/// Values that a template sees, and the keys that they are under there.
type Layers<'a> = Vec<(&'a Site, Vec<String>)>;

/// The template that Helm names above the object, such as `shop/templates/rollout.yaml`.
pub fn source_of(manifest: &Manifest) -> &str {
    let header =
        manifest.layout().and_then(|layout| layout.file.text[layout.offset..].trim_start().lines().next());
    header.and_then(|line| line.strip_prefix("# Source: ")).unwrap_or_default()
}

/// `given` are the values, the weakest first, each with the staged chart that it is for.
pub(super) fn cause<'a>(
    job: &'a Job,
    given: &'a [(PathBuf, Site)],
    source: &str,
    field: &Field,
) -> Option<Lead<'a>> {
    let (charts, named) = charts_on_the_way(job, source);
    let keys_from = |chart: &PathBuf| {
        let outer = charts.iter().position(|(folder, _)| folder == chart)?;
        Some(charts[outer + 1..].iter().map(|(_, key)| key.clone()).collect())
    };
    let layers: Layers =
        given.iter().rev().filter_map(|(chart, site)| Some((site, keys_from(chart)?))).collect();

    // A template may only include a definition that is in another file.
    let kind = field.object["kind"].as_str().unwrap_or_default();
    let templates = job.stage.files().filter(|(path, _)| path.iter().any(|part| part == "templates"));
    let mut with_kind = templates.map(|(_, file)| file.as_ref()).filter(|file| file.names_kind(kind));
    let template = named.filter(|file| file.names_kind(kind)).or_else(|| with_kind.next()).or(named);
    let lines = template.map(|file| template_lines::of_kind(&file.source().text, kind)).unwrap_or_default();
    let found = line_for(&lines, field);
    let editable = template.filter(|file| !file.name.is_empty());
    let at = |span| editable.map(|file| file.source().position(span));

    if let Some((line, rest)) = found {
        let is_literal = rest.is_empty() && !line.value.contains("{{") && !line.below.contains("toYaml");
        if is_literal && let Some(position) = at(line.span.clone()) {
            return Some(Lead::certain(position));
        }
        let wanted: Vec<_> =
            [line.value, line.below].into_iter().flat_map(template_lines::values_in).collect();
        if let Some(position) = by_reference(&layers, &wanted, rest, field.value) {
            return Some(Lead::certain(position));
        }
    }
    let in_template = || at(found.map_or(0..0, |(line, _)| line.span.clone())).map(Lead::likely);
    by_value(&layers, field).map(Lead::certain).or_else(in_template)
}

/// The chart and each subchart down to a template, as staged folders with their keys in the values.
fn charts_on_the_way<'a>(job: &'a Job, source: &str) -> (Vec<(PathBuf, String)>, Option<&'a File>) {
    let mut charts = vec![(PathBuf::from(CHART), String::new())];
    let mut rest = source.split_once('/').map_or("", |(_, rest)| rest);
    while let Some((key, inner)) = rest.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
        let outer = &charts[charts.len() - 1].0;
        let metadata = |folder: &Path| {
            job.stage.get(&folder.join("Chart.yaml")).map_or(&Value::Null, |file| file.value())
        };
        let aliased = items(&metadata(outer)["dependencies"]).iter().find(|entry| entry["alias"] == key);
        let name = aliased.and_then(|entry| entry["name"].as_str()).unwrap_or(key);
        let subcharts = outer.join("charts");
        let mut folders = job.stage.files().filter_map(|(path, _)| path.parent());
        let folder =
            folders.find(|folder| folder.parent() == Some(&subcharts) && metadata(folder)["name"] == name);
        charts.push((folder.map_or_else(|| subcharts.join(name), Path::to_owned), key.to_owned()));
        rest = inner;
    }
    let template = job.stage.get(&charts[charts.len() - 1].0.join(rest)).map(AsRef::as_ref);
    (charts, template)
}

/// The line with the most of the field's keys, and the rest of its path.
fn line_for<'l, 'f>(lines: &'l [Line<'l>], field: &Field<'f>) -> Option<(&'l Line<'l>, &'f [String])> {
    let keys = |path: &[String]| {
        path.iter().filter(|part| part.parse::<usize>().is_err()).cloned().collect::<Vec<_>>()
    };
    (1..=field.path.len()).rev().find_map(|length| {
        let (path, rest) = field.path.split_at(length);
        let wanted = keys(path);
        let candidates: Vec<_> = lines.iter().filter(|line| line.keys == wanted).collect();
        if candidates.is_empty() || path[length - 1].parse::<usize>().is_ok() {
            return None;
        }
        // Such as every `setWeight` among the steps.
        let mut siblings = Vec::new();
        json::walk(field.object, &mut Vec::new(), &mut |other, _| {
            siblings.extend((other.last() == path.last() && keys(other) == wanted).then(|| other == path));
        });
        let may_give = |line: &&&Line| {
            line.value.contains("{{")
                || !rest.is_empty()
                || !is_scalar(field.value)
                || line.value.trim_matches(['"', '\'']) == scalar_text(field.value)
        };
        let in_turn = siblings.iter().position(|is_it| *is_it).filter(|_| siblings.len() == candidates.len());
        let literal = || candidates.iter().filter(may_give).min_by_key(|line| line.value.contains("{{"));
        Some((*in_turn.map(|turn| &candidates[turn]).filter(may_give).or_else(literal)?, rest))
    })
}

/// Of the values that a line reads, the one that is set last and is in the rendered value.
fn by_reference<'a>(
    layers: &Layers<'a>,
    wanted: &[Vec<String>],
    rest: &[String],
    rendered: &Value,
) -> Option<Position<'a>> {
    let setter = |path: &Vec<String>| {
        layers.iter().enumerate().find_map(|(rank, (site, keys))| {
            let keys = if path[0] == "global" { &[] } else { keys.as_slice() };
            let pointer = json::pointer(&[keys, path, rest].concat());
            let written = site.value().pointer(&pointer)?;
            let text = scalar_text(written);
            let is_in_it = is_same(written, rendered)
                || !is_scalar(written) && !is_scalar(rendered)
                || !text.is_empty() && scalar_text(rendered).contains(&text);
            Some(is_in_it.then_some((rank, *site, pointer)))
        })?
    };
    let (_, site, pointer) = wanted.iter().filter_map(setter).min_by_key(|(rank, ..)| *rank)?;
    site.locate(&pointer)
}

/// For values that come by `with`, `range` or a variable: an equal one whose path ends as the field's does.
fn by_value<'a>(layers: &Layers<'a>, field: &Field) -> Option<Position<'a>> {
    let shared = |pointer: &str| {
        json::parts(pointer).iter().rev().zip(field.path.iter().rev()).take_while(|(a, b)| a == b).count()
    };
    let mut equal = Vec::new();
    for (rank, (site, _)) in layers.iter().enumerate() {
        let pointers = site.find(|_, value| is_same(value, field.value));
        equal.extend(
            pointers.into_iter().map(|pointer| ((std::cmp::Reverse(shared(&pointer)), rank), *site, pointer)),
        );
    }
    equal.sort_by_key(|(order, ..)| *order);
    let (order, site, pointer) = equal.first()?;
    // A release's name is all over its values.
    let is_distinctive = |text: &str| !text.is_empty() && field.object["metadata"]["name"] != text;
    let is_telling = order.0.0 > 0 || equal.len() == 1 && field.value.as_str().is_some_and(is_distinctive);
    let is_alone = equal.get(1).is_none_or(|(next, ..)| next != order);
    site.locate(pointer).filter(|_| is_telling && is_alone)
}
