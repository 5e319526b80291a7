use std::collections::BTreeMap;

use super::pending::MOST_FINDINGS;
use super::prelude::*;
use crate::apply::field_set::{counterparts, item_steps};
use crate::apply::json::is_empty;
use crate::apply::managers::Method;
use crate::apply::place::Place;
use crate::model::quantity::Quantity;
use crate::routers::gateway::GATEWAY;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "update/leftover-field",
    severity: Severity::Error,
    summary: "The manifest conflicts with a field that the apply does not remove",
    why: "An apply removes a field only if the same manager set it, and no other manager owns it. So a \
          defaulted `rollingUpdate` survives a switch to `Recreate`. A probe that someone edited by hand \
          keeps its old handler next to the new one. The API server then refuses the merged object.",
    bad: "
# The manifest has strategy: {type: Recreate}. The live Deployment has the default:
strategy:
  type: RollingUpdate
  rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
",
    good: "
# The live Deployment, after kubectl patch has set the type and removed rollingUpdate:
strategy: {type: Recreate}
",
    subjects: &[],
    check,
};

const PROBE_HANDLERS: &[&str] = &["exec", "grpc", "httpGet", "tcpSocket"];

/// Structs that may have only one of these fields; with none listed, of any but `name`.
const ONE_OF: &[(&str, &[&str])] = &[
    ("admissionregistration.v1.WebhookClientConfig", &["service", "url"]),
    ("core.v1.EnvVar", &["value", "valueFrom"]),
    ("core.v1.EnvVarSource", &[]),
    ("core.v1.LifecycleHandler", &[]),
    ("core.v1.Probe", PROBE_HANDLERS),
    ("core.v1.Volume", &[]),
    ("core.v1.VolumeMount", &["subPath", "subPathExpr"]),
    ("networking.v1.IngressBackend", &[]),
    ("policy.v1.PodDisruptionBudgetSpec", &["maxUnavailable", "minAvailable"]),
];

/// Structs with a field that only one `type` may have.
const BY_TYPE: &[(&str, &str, &str)] = &[
    ("apps.v1.DeploymentStrategy", "rollingUpdate", "RollingUpdate"),
    ("apps.v1.StatefulSetUpdateStrategy", "rollingUpdate", "RollingUpdate"),
    ("core.v1.AppArmorProfile", "localhostProfile", "Localhost"),
    ("core.v1.SeccompProfile", "localhostProfile", "Localhost"),
];

/// A field that stays, and what it clashes with.
type Clash<'p> = (Place<'p>, String);

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let prediction = &update.prediction;
    if prediction.old == prediction.new {
        return;
    }
    update.walk(&prediction.new, &prediction.manifest, &mut |value, sent, place| {
        let clashes = match place.schema.native_struct() {
            // Go writes some structs even when nothing is left in them.
            _ if !value.is_object() || is_empty(value) => Vec::new(),
            _ if sent.is_null() => remnant(value, update.old(&place.pointer), place).into_iter().collect(),
            Some("core.v1.Container" | "core.v1.ServiceSpec") => port_names(value, sent, place),
            Some("core.v1.PodSpec") => {
                mounts(value, sent, place, update.next("/spec/volumeClaimTemplates").items())
            }
            Some("core.v1.ResourceRequirements") => limits(value, sent, place),
            Some(name) => alternatives(name, value, sent, place),
            None if subject.kind() == GATEWAY && place.pointer == "/spec" => listeners(value, sent, place),
            None => Vec::new(),
        };
        for (leftover, clash) in clashes.into_iter().take(MOST_FINDINGS) {
            report(&update, cx, &leftover, &clash);
        }
        !sent.is_null() || value != update.old(&place.pointer)
    });
}

fn report<'a>(update: &Update<'a>, cx: &mut Context<'a>, leftover: &Place, clash: &str) {
    let at = update.locate(&leftover.pointer);
    let problem = format!("the live `{}` is not removed and {clash}", leftover.name);
    let owners = leftover.owners();
    let help =
        "remove it and make the change in one `kubectl patch` or `kubectl edit`; later applies then succeed";
    if update.prediction.managers.method == Method::Unknown {
        let message = format!("{problem}; the update may be refused, unless your tool removes the field");
        cx.report(at, message, help).severity(Severity::Note);
    } else if owners.is_empty() {
        update.refuse(cx, at, &problem, help).label("the server set it, so no apply removes it");
    } else {
        update.refuse(cx, at, &problem, help).label(format!("it is owned by {}", quoted_list(owners)));
    }
}

/// A struct that the manifest dropped, of which the apply removes only a part that it needs.
fn remnant<'p>(value: &Value, old: &Value, place: &Place<'p>) -> Option<Clash<'p>> {
    let is_lost =
        |key: &str| !old[key].is_null() && (value[key].is_null() || (value[key] == "" && old[key] != ""));
    let is_probe = place.schema.native_struct() == Some("core.v1.Probe");
    let handlers =
        if is_probe && PROBE_HANDLERS.iter().all(|key| value[key].is_null()) { PROBE_HANDLERS } else { &[] };
    let needed =
        place.schema.required().into_iter().chain(handlers.iter().copied()).find(|key| is_lost(key))?;
    Some((place.clone(), format!("loses `{needed}`, which it needs")))
}

fn alternatives<'p>(name: &str, value: &Value, sent: &Value, place: &Place<'p>) -> Vec<Clash<'p>> {
    let keys = value.as_object().into_iter().flat_map(|map| map.keys()).map(String::as_str);
    let (given, left): (Vec<_>, Vec<_>) = keys.partition(|key| !sent[key].is_null());
    let mut clashes = Vec::new();
    if let Some((_, options)) = ONE_OF.iter().find(|(owner, _)| *owner == name) {
        let is_option = |key: &&&str| options.contains(key) || (options.is_empty() && **key != "name");
        if let Some(chosen) = given.iter().find(is_option) {
            let clash = format!("conflicts with `{chosen}`");
            clashes.extend(left.iter().filter(is_option).map(|key| (place.field(value, key), clash.clone())));
        }
    }
    for (_, field, only_type) in BY_TYPE.iter().filter(|(owner, ..)| *owner == name) {
        if left.contains(field) && value["type"] != *only_type {
            clashes.push((place.field(value, field), format!("is allowed only with `type: {only_type}`")));
        }
    }
    clashes
}

fn port_names<'p>(value: &Value, sent: &Value, place: &Place<'p>) -> Vec<Clash<'p>> {
    let ports = value["ports"].items();
    let mut uses = BTreeMap::new();
    for port in ports {
        *uses.entry(port["name"].as_str()).or_insert(0_usize) += 1;
    }
    let must_be_named = ports.len() > 1 && place.schema.native_struct() == Some("core.v1.ServiceSpec");
    let has_unnamed = must_be_named && uses.contains_key(&None);
    let clash = |(port, place): (&Value, Place<'p>)| match port["name"].as_str() {
        Some(name) if uses.get(&Some(name)) > Some(&1) => {
            Some((place, format!("shares the name `{name}` with another")))
        }
        _ => has_unnamed.then(|| (place, "is one of several ports, which all need names".to_owned())),
    };
    unsent_items(value, sent, place, "ports").into_iter().filter_map(clash).collect()
}

fn listeners<'p>(spec: &Value, sent: &Value, place: &Place<'p>) -> Vec<Clash<'p>> {
    let address = |listener: &Value| ["port", "protocol", "hostname"].map(|key| listener[key].to_string());
    let taken = sent["listeners"].items().iter().map(address).into_set();
    let unsent = unsent_items(spec, sent, place, "listeners").into_iter();
    let clashing = unsent.filter(|(listener, _)| taken.contains(&address(listener)));
    clashing.map(|(_, place)| (place, "has the port, protocol and hostname of another".to_owned())).collect()
}

/// `claims` are a StatefulSet's claim templates, which count as volumes.
fn mounts<'p>(spec: &Value, sent: &Value, place: &Place<'p>, claims: &[Value]) -> Vec<Clash<'p>> {
    let declared = spec["volumes"].items().iter().chain(claims.iter().map(|claim| &claim["metadata"]));
    let volumes = declared.map(|volume| volume["name"].as_str()).into_set();
    let mut clashes = Vec::new();
    for list in ["containers", "initContainers"] {
        let (containers, list_place) = (&spec[list], place.field(spec, list));
        let sent = counterparts(containers.items(), sent[list].items(), list_place.schema);
        for (index, step) in item_steps(containers.items(), list_place.schema).iter().enumerate() {
            let place = list_place.item(containers, index, step);
            let unsent =
                unsent_items(&containers[index], sent[index].unwrap_or(&Value::Null), &place, "volumeMounts");
            let dangling = unsent.into_iter().filter(|(mount, _)| !volumes.contains(&mount["name"].as_str()));
            clashes.extend(dangling.map(|(_, place)| (place, "mounts a volume that is removed".to_owned())));
        }
    }
    clashes
}

fn limits<'p>(resources: &Value, sent: &Value, place: &Place<'p>) -> Vec<Clash<'p>> {
    let clash = |(name, request): (&String, &Value)| {
        let (request, limit) =
            (Quantity::from_json(request)?, Quantity::from_json(&resources["limits"][name])?);
        let (list, clash) = match (sent["requests"][name].is_null(), sent["limits"][name].is_null()) {
            _ if request.nanos() <= limit.nanos() => return None,
            (true, _) => ("requests", format!("is above the limit of {limit}")),
            (_, true) => ("limits", format!("is below the request of {request}")),
            _ => return None,
        };
        Some((place.field(resources, list).field(&resources[list], name), clash))
    };
    resources["requests"].as_object().into_iter().flatten().filter_map(clash).collect()
}

/// The items of the keyed list `value[key]` that `sent[key]` does not have.
fn unsent_items<'v, 'p>(
    value: &'v Value,
    sent: &Value,
    place: &Place<'p>,
    key: &str,
) -> Vec<(&'v Value, Place<'p>)> {
    let (list, place) = (&value[key], place.field(value, key));
    let sent = counterparts(list.items(), sent[key].items(), place.schema);
    let steps = item_steps(list.items(), place.schema);
    let unsent = steps.iter().enumerate().filter(|(index, _)| sent[*index].is_none());
    unsent.map(|(index, step)| (&list[index], place.item(list, index, step))).collect()
}
