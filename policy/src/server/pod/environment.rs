//! A container's `env` and `envFrom`.

use super::Judge;
use crate::model::Node;
use crate::model::quantity::Quantity;
use crate::server::{Objections, Syntax};
use crate::wording::quoted_list;

const SOURCES: &[&str] = &["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"];
const POD_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.podIP",
    "status.hostIPs",
    "status.podIPs",
    "spec.host",
];
const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];
const BYTE_UNITS: &[&str] =
    &["1", "1Ki", "1Mi", "1Gi", "1k", "1M", "1G", "1Ti", "1T", "1Pi", "1P", "1Ei", "1E"];

pub(super) fn check_variable<'a>(variable: Node<'a>, judge: Judge, found: &mut Objections<'a>) {
    let (name, source) = (variable.get("name"), variable.get("valueFrom"));
    match name.text().and_then(|name| name.split_once('=')) {
        // What follows may be a password.
        Some((start, _)) => {
            found.add(
                name,
                format!("the name of variable `{start}` contains `=`"),
                "move the value to `value`",
            );
        }
        None if judge == Judge::ArgoRollouts => found.syntax(name, Syntax::StrictVariable),
        None => found.syntax(name, Syntax::Variable),
    }
    if !source.exists() {
        return;
    }
    found.at_most_one(variable, &["value", "valueFrom"]);
    found.exactly_one(source, SOURCES);
    for reference in [source.get("configMapKeyRef"), source.get("secretKeyRef")] {
        check_name(reference, found);
        found.syntax(reference.get("key"), Syntax::DataKey);
    }
    check_downward(source, POD_FIELDS, found);
}

/// The `fieldRef` or `resourceFieldRef` of a variable or a file. `fields` are those that it may name.
pub(super) fn check_downward<'a>(source: Node<'a>, fields: &[&str], found: &mut Objections<'a>) {
    let path = source.at("fieldRef.fieldPath");
    let is_entry = |text: &str| {
        ["metadata.labels['", "metadata.annotations['"].iter().any(|map| text.starts_with(map))
            && text.ends_with("']")
    };
    if !path.text().is_some_and(is_entry) {
        found.choice(path, fields);
    }
    found.choice(source.at("fieldRef.apiVersion"), &["v1"]);
    let (resource, divisor) = (source.at("resourceFieldRef.resource"), source.at("resourceFieldRef.divisor"));
    if !resource.text().is_some_and(|text| text.contains(".hugepages-")) {
        found.choice(resource, RESOURCES);
    }
    let is_cpu = resource.text().is_some_and(|text| text.ends_with(".cpu"));
    let units: &[&str] = if is_cpu { &["1m", "1"] } else { BYTE_UNITS };
    if Quantity::of(divisor)
        .is_some_and(|unit| unit.nanos() != 0 && !units.contains(&unit.to_string().as_str()))
    {
        found.add(
            divisor,
            format!("`divisor` cannot be {divisor}"),
            format!("use one of {}", quoted_list(units)),
        );
    }
}

pub(super) fn check_source<'a>(source: Node<'a>, found: &mut Objections<'a>) {
    const KEYS: [&str; 2] = ["configMapRef", "secretRef"];
    found.exactly_one(source, &KEYS);
    KEYS.into_iter().for_each(|key| check_name(source.get(key), found));
}

fn check_name<'a>(reference: Node<'a>, found: &mut Objections<'a>) {
    if reference.is_map() {
        found.require(reference, "name");
        found.syntax(reference.get("name"), Syntax::DnsName);
    }
}
