//! One object before and after a change, both as the API server stores them.
//!
//! The earlier version may be live or a manifest. Where nothing records what was applied to it, all
//! that a user could have written counts as applied, so a field that the new manifest lacks is removed.

use serde_json::Value;

use crate::apply::json::{Edit, is_empty};
use crate::apply::managers::Method;
use crate::apply::place::Place;
use crate::apply::prediction::Prediction;
use crate::apply::{LAST_APPLIED, Sender, changes, stored};
use crate::model::{Document, Object, escape_key};
use crate::schema::{KindSchema, Schema};

/// What the server, controllers and `kubectl rollout` commonly write into a live object.
const NOT_APPLIED: &[&str] = &[
    "/metadata",
    "/spec/clusterIP",
    "/spec/clusterIPs",
    "/spec/ipFamilies",
    "/spec/ipFamilyPolicy",
    "/spec/paused",
    "/spec/replicas",
    "/spec/restartAt",
    "/spec/template/metadata/annotations/kubectl.kubernetes.io~1restartedAt",
    "/status",
];

pub(crate) struct Transition {
    pub old: Value,
    pub new: Value,
    pub edits: Vec<FieldEdit>,
}

/// A field that is added, removed or replaced.
pub(crate) struct FieldEdit {
    pub path: String,
    /// The path for people.
    pub field: String,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

impl Transition {
    pub fn of<'a>(before: Object<'a>, after: Object<'a>, sender: Sender<'a>) -> Self {
        let schema = KindSchema::of(after, before, &[]);
        let on_record = before.is_live().then(|| Prediction::new(after, before, &schema, sender));
        let Prediction { old, new, .. } = on_record
            .filter(|prediction| prediction.managers.method != Method::Unknown)
            .unwrap_or_else(|| {
                let json = as_applied(before);
                let applied = Document::parse_to_any_depth(&json);
                Prediction::new(
                    after,
                    applied.as_ref().map_or(before, Document::object),
                    &schema,
                    Sender::default(),
                )
            });
        Self { edits: edits(&old, &new, schema.root()), old, new }
    }

    /// The keys of a ConfigMap or a Secret whose values differ.
    pub fn changed_keys(&self) -> Vec<ChangedKey<'_>> {
        let maps =
            [&self.old, &self.new].into_iter().flat_map(|object| [&object["data"], &object["binaryData"]]);
        let mut keys = Vec::from_iter(maps.filter_map(Value::as_object).flat_map(|map| map.keys()));
        keys.sort_unstable();
        keys.dedup();
        let changed = keys.into_iter().filter_map(|key| {
            let [old, new] = [&self.old, &self.new]
                .map(|object| object["data"].get(key).or(object["binaryData"].get(key)));
            (old != new).then_some(ChangedKey { key, is_added: old.is_none(), is_removed: new.is_none() })
        });
        changed.collect()
    }
}

pub(crate) struct ChangedKey<'a> {
    pub key: &'a str,
    pub is_added: bool,
    pub is_removed: bool,
}

impl FieldEdit {
    /// Whether it is to the field at `pointer`, or to one inside it.
    pub fn is_within(&self, pointer: &str) -> bool {
        self.path.strip_prefix(pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// `object` as JSON, with the record that a client-side apply of it would have left.
pub(crate) fn as_applied(object: Object) -> String {
    let mut value = object.root().to_value();
    let mut record = value.clone();
    if object.is_live() {
        NOT_APPLIED.iter().for_each(|pointer| drop(record.remove(pointer)));
        let annotations = "/spec/template/metadata/annotations";
        if is_empty(record.at(annotations)) {
            record.remove(annotations);
        }
    }
    value.set(&format!("/metadata/annotations/{}", escape_key(LAST_APPLIED)), record.to_string());
    value.to_string()
}

/// How two pod templates differ once both have their defaults, which is how the controllers compare them.
pub(crate) fn template_edits(mut old: Value, mut new: Value) -> Vec<FieldEdit> {
    let holder =
        Document::parse(r#"{"apiVersion":"apps/v1","kind":"Deployment"}"#).expect("this is an object");
    let schema = KindSchema::of(holder.object(), holder.object(), &[]);
    let schema = schema.root().field("spec").field("template");
    stored::normalise(&mut old, schema);
    stored::normalise(&mut new, schema);
    edits(&old, &new, schema)
}

fn edits(old: &Value, new: &Value, schema: Schema) -> Vec<FieldEdit> {
    let differences = changes::between(Some(old), Some(new), Place::root(schema, &[])).into_iter();
    // A controller that writes an object back adds empty maps, such as `resources: {}`.
    let real = differences.filter(|edit| !(edit.old.is_none_or(is_empty) && edit.new.is_none_or(is_empty)));
    real.map(|edit| FieldEdit {
        path: edit.place.pointer,
        field: edit.place.name,
        old: edit.old.cloned(),
        new: edit.new.cloned(),
    })
    .collect()
}
