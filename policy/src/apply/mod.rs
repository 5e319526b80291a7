//! What the API server will make of an apply. `diff` and the `update/` rules both read it.
//!
//! An apply is merged by the [`schema`](crate::schema) (`server_side`, `client_side`), put into the form that is
//! stored (`stored`, `defaults`), and completed from the old object (`carry_over`).
//! A deployer may first add to the manifest (`marks`), or send it in another way (`delivery`).

pub(crate) mod caveats;
pub(crate) mod changes;
pub(crate) mod delivery;
pub(crate) mod field_set;
pub(crate) mod json;
pub(crate) mod managers;
pub(crate) mod place;
pub(crate) mod prediction;
pub(crate) mod service;
pub(crate) mod stored;

mod carry_over;
mod client_side;
mod defaults;
mod ignored;
mod marks;
mod sender;
mod server_side;

use serde_json::Value;

use crate::api::InvalidInput;
use crate::api::drift::{Change, Comparison, Request, Status};
use crate::collect::Collect;
use crate::model::{Document, Object};
use crate::schema::KindSchema;
use crate::settings::{Owners, value_of};
use changes::Difference;
pub(crate) use client_side::LAST_APPLIED;
use delivery::Delivery;
use place::Place;
use prediction::Prediction;
pub(crate) use sender::Sender;

/// The parts of a Secret that may be shown. Tools copy its data into annotations, so not those.
const PUBLIC_IN_SECRET: &[&str] =
    &["/immutable", "/metadata/finalizers", "/metadata/labels", "/metadata/ownerReferences", "/type"];

/// What a forced server-side apply of the request's manifest would change.
pub fn diff(request: &Request) -> Result<Comparison, InvalidInput> {
    let namespace = value_of(&request.settings, "namespace");
    let manager = value_of(&request.settings, "field-manager");
    let manifest = Document::parse(&request.desired)?.in_namespace(namespace);
    let manifest = manifest.object();
    let related = Document::parse_all(&request.related, None)?;
    let related: Vec<_> = related.iter().map(Document::object).collect();
    let owners = Owners::of(&request.settings)?;
    owners.check_range(related.len())?;
    let deployer = owners.deployer_of(0).and_then(|number| related.get((number as usize).checked_sub(1)?));
    let sender = Sender { manager, deployer: deployer.copied() };

    let mut comparison = Comparison {
        object: manifest.id(),
        status: Status::Missing,
        manager: manager.map(str::to_owned),
        changes: Vec::new(),
        ignored: Vec::new(),
        caveats: Vec::new(),
    };
    let Some(live) = &request.live else {
        if let Some(tool) = delivery::passing_hook_of(manifest, sender.tool()) {
            comparison.status = Status::InSync;
            comparison.caveats.push(caveats::about_absent_hook(tool));
        }
        return Ok(comparison);
    };
    let live = Document::parse(live)?;
    let live = live.object();
    if !live.is_named(manifest.kind(), manifest.namespace(), manifest.name()) {
        let message =
            format!("the live object is not this {manifest}, but {live} or one in another namespace");
        return Err(InvalidInput::at(manifest.at("metadata.name"), message));
    }

    let schema = KindSchema::of(manifest, live, &related);
    let prediction = Prediction::new(manifest, live, &schema, sender);
    let root = Place::root(schema.root(), &prediction.managers.others);
    let differences = changes::between(Some(&prediction.old), Some(&prediction.new), root.clone());

    comparison.status = if differences.is_empty() { Status::InSync } else { Status::Changed };
    comparison.manager.clone_from(&prediction.managers.name);
    comparison.changes = differences.into_iter().map(|difference| describe(difference, manifest)).collect();
    comparison.ignored = ignored::explain(&prediction, root);
    comparison.caveats.extend(caveats::about_delivery(prediction.delivery));
    if prediction.delivery != Delivery::Replaced {
        comparison.caveats.extend(caveats::about_managers(&prediction.managers, manager.is_some()));
    }
    comparison.caveats.extend(caveats::about_schema(manifest, live, schema.root()));
    Ok(comparison)
}

/// Whether the value at `pointer` must never be shown.
pub(crate) fn is_secret(object: Object, pointer: &str) -> bool {
    let is_within =
        |part: &&str| pointer.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    object.is_secret() && !PUBLIC_IN_SECRET.iter().any(is_within)
}

fn describe(Difference { place, old, new }: Difference, object: Object) -> Change {
    let is_secret = is_secret(object, &place.pointer);
    let show = |value: &Value| if is_secret { masked(value).to_string() } else { value.to_string() };
    Change {
        live: old.map(show),
        desired: new.map(show),
        taken_from: place.owners(),
        path: place.pointer,
        field: place.name,
    }
}

/// `value` with its keys and none of its contents.
fn masked(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().map(|(key, field)| (key.as_str(), masked(field))).into_object(),
        _ => "***".into(),
    }
}
