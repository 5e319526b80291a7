//! A pod's volumes.

use std::collections::BTreeSet;

use super::environment::check_downward;
use crate::collect::Collect;
use crate::model::Node;
use crate::schema::Schema;
use crate::server::{Objections, Syntax};

const MOST_MODE: i64 = 0o777;
const POD_FIELDS: &[&str] =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];

/// Returns their names.
pub(super) fn check_all<'a>(volumes: Node<'a>, found: &mut Objections<'a>) -> BTreeSet<&'a str> {
    volumes.items().for_each(|volume| check(volume, found));
    found.unique(volumes.items().map(|volume| volume.get("name")));
    volumes.items().filter_map(|volume| volume.get("name").str()).into_set()
}

fn check<'a>(volume: Node<'a>, found: &mut Objections<'a>) {
    found.syntax(volume.get("name"), Syntax::DnsLabel);
    if volume.fields().nth(2).is_some() {
        let mut sources = Schema::pod_spec().field("volumes").item().field_names();
        sources.retain(|key| *key != "name");
        found.at_most_one(volume, &sources);
    }
    for (key, source) in volume.fields().filter(|(_, source)| source.is_map()) {
        match key {
            "configMap" => found.require(source, "name"),
            "secret" => found.require(source, "secretName"),
            "ephemeral" => found.require(source, "volumeClaimTemplate"),
            "projected" => {
                for (_, part) in source.get("sources").items().flat_map(Node::fields) {
                    check_files(part, found);
                    found.range(part.get("expirationSeconds"), 600..=1 << 32);
                }
            }
            _ => {}
        }
        check_files(source, found);
    }
}

fn check_files<'a>(source: Node<'a>, found: &mut Objections<'a>) {
    let items = source.get("items").items();
    for item in items.clone() {
        found.syntax(item.get("path"), Syntax::RelativePath);
        if source.key() == Some("downwardAPI") {
            found.exactly_one(item, &["fieldRef", "resourceFieldRef"]);
            check_downward(item, POD_FIELDS, found);
        }
    }
    for mode in items.map(|item| item.get("mode")).chain([source.get("defaultMode")]) {
        if let Some(number) = mode.int().filter(|number| !(0..=MOST_MODE).contains(number)) {
            found.add(
                mode,
                format!("{number} is not a file mode"),
                "write it in octal with a leading zero, as in `0644`",
            );
        }
    }
}
