//! Answers as JSON. The compiler refuses a list of fields or cases here that differs from the WIT's.

use serde_json::{Map, Value};

use crate::api::{
    InvalidInput, ObjectId, Setting, admission, argo_plugin, catalog, change, controllers, drift, progress,
    traffic, upgrade, validate,
};

pub trait Encode {
    fn encode(self) -> Value;
}

/// The key of a field whose Rust name is given.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut key = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        key.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        key.push_str(letters.as_str());
    }
    key
}

// One copy serves every record.
#[inline(never)]
fn insert(object: &mut Map<String, Value>, name: &str, value: Value) {
    object.insert(camel_case(name), value);
}

impl<T: Encode> Encode for Option<T> {
    fn encode(self) -> Value {
        self.map_or(Value::Null, T::encode)
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(self) -> Value {
        self.into_iter().map(T::encode).collect()
    }
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl Encode for $scalar {
            fn encode(self) -> Value {
                self.into()
            }
        }
    )*};
}

macro_rules! enums {
    ($($enum:path { $($case:ident = $text:literal),* })*) => {$(
        impl Encode for $enum {
            fn encode(self) -> Value {
                Value::from(match self { $(Self::$case => $text),* })
            }
        }
    )*};
}

macro_rules! records {
    ($($record:path { $($field:ident),* })*) => {$(
        impl Encode for $record {
            fn encode(self) -> Value {
                let Self { $($field),* } = self;
                let mut object = Map::new();
                $(insert(&mut object, stringify!($field), $field.encode());)*
                Value::Object(object)
            }
        }
    )*};
}

scalars!(bool, u32, u64, f64, String);

enums! {
    validate::Severity { Note = "note", Warning = "warning", Error = "error" }
    progress::Phase {
        Progressing = "progressing", Waiting = "waiting", Complete = "complete", Aborted = "aborted",
        Stalled = "stalled"
    }
    progress::Decision { Wait = "wait", Pass = "pass", Fail = "fail" }
    drift::Status { InSync = "in-sync", Changed = "changed", Missing = "missing" }
}

records! {
    ObjectId { api_version, kind, namespace, name }
    Setting { name, value }
    InvalidInput { message, object, path }

    validate::Rule { id, severity, summary, explanation }
    validate::Target { group, kind, namespace, name }
    validate::Reference { target, referring_to, follow }
    validate::Location { object, path, label }
    validate::Edit { object, operation, path, value }
    validate::Finding { rule, severity, message, help, location, related, fix }

    traffic::Share { name, weight }
    traffic::Split { canary, stable, additional, max }
    traffic::Decision {
        object, split, canary_replicas, stable_replicas, scale_down_delay_seconds, canary_service,
        stable_service, state, reason
    }
    traffic::Patch { object, operations }
    traffic::Routing { patches, skipped }
    traffic::Side { pods, load }
    traffic::Stage {
        path, action, asked_percent, delivered_percent, stable, canary, peak_pods, least_seconds,
        open_ended, on_abort
    }
    traffic::Release { object, strategy, replicas, stages, peak_pods, least_seconds, open_ended, notes }
    traffic::Action { verb, object, manifest, reason }
    traffic::Outcome { object, stable_replicas, canary_replicas, baseline_replicas, canary_percent }
    traffic::Procedure { actions, outcomes, notes }

    progress::Verdict {
        object, phase, reason, since, deadline, last_progress, revision, step_index, available_pods,
        best_pods, wanted_pods, abortable, stall_id
    }
    progress::Outcome { state, verdict }
    progress::Condensed { object, workload, json }
    progress::Ruling { outcome, decision, look_again }
    progress::Fact { topic, text }
    progress::Command { purpose, words }
    progress::Account { verdict, facts, rules, next }

    drift::Change { path, field, live, desired, taken_from }
    drift::NonChange { path, field, reason }
    drift::Caveat { code, message }
    drift::Comparison { object, status, manager, changes, ignored, caveats }

    admission::Verdict { allowed, denials, warnings, denying, others }

    catalog::Group { name, summary, rules }

    change::Cause { object, path, effect, description }
    change::Safeguard { object, path, description }
    change::Consequence { object, effect, reason, causes, lost_safeguards, findings, plan }

    controllers::ArgoRelease { version, chart, caveat }
    controllers::Search { target, labels, usual_namespaces }
    controllers::Controller { name, object, version, plugins, caveat }
    controllers::InstalledControllers { controllers, settings }

    argo_plugin::Changes { patches, wait }
    argo_plugin::Measurement { failed, message, state }

    upgrade::DatedFinding { finding, since, rejects }
    upgrade::Difference { location, since, description }
    upgrade::Impact { current, brought, fixed, remaining, differences }
}
