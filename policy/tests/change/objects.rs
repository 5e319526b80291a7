//! One side of a change, and short ways to edit it.

use rollguard_policy::api::change::{Consequence, Request, Revision};
use rollguard_policy::change;
use serde_json::{Value, json};

pub const IMAGE: &str = "/spec/template/spec/containers/0/image";
pub const STEPS: &str = "/spec/strategy/canary/steps";

/// Objects with distinct names. The release is called `checkout`.
#[derive(Clone)]
pub struct Objects(pub Vec<Value>);

pub fn rollout() -> Objects {
    Objects(serde_saphyr::from_multiple(include_str!("rollout.yaml")).unwrap())
}

pub fn flagger() -> Objects {
    Objects(serde_saphyr::from_multiple(include_str!("flagger.yaml")).unwrap())
}

impl Objects {
    pub fn get(&self, name: &str, pointer: &str) -> Value {
        let object = self.0.iter().find(|object| object["metadata"]["name"] == name).expect(name);
        object.pointer(pointer).expect(pointer).clone()
    }

    /// Sets a field, with the maps on the way to it. `null` removes the field or the list item.
    pub fn set(&self, name: &str, pointer: &str, value: impl Into<Value>) -> Self {
        let mut edited = self.clone();
        let object = edited.0.iter_mut().find(|object| object["metadata"]["name"] == name).expect(name);
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        let parent = parent.split('/').skip(1).fold(object, child);
        match (value.into(), last.parse::<usize>()) {
            (Value::Null, Ok(index)) => drop(parent.as_array_mut().unwrap().remove(index)),
            (Value::Null, _) => drop(parent.as_object_mut().unwrap().remove(last).expect(pointer)),
            (value, _) => *child(parent, last) = value,
        }
        edited
    }

    pub fn unset(&self, name: &str, pointer: &str) -> Self {
        self.set(name, pointer, Value::Null)
    }

    pub fn with(&self, api_version: &str, kind: &str, name: &str, spec: Value) -> Self {
        let metadata = json!({"name": name, "namespace": "shop"});
        let object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
        Self([&self.0[..], &[object]].concat())
    }

    pub fn without(&self, name: &str) -> Self {
        Self(self.0.iter().filter(|object| object["metadata"]["name"] != name).cloned().collect())
    }

    /// With the Rollout's pod template in the Deployment `lender`.
    pub fn lent(&self, replicas: u32) -> Self {
        let (selector, template) =
            (self.get("checkout", "/spec/selector"), self.get("checkout", "/spec/template"));
        self.with(
            "apps/v1",
            "Deployment",
            "lender",
            json!({"replicas": replicas, "selector": selector, "template": template}),
        )
        .unset("checkout", "/spec/template")
        .set(
            "checkout",
            "/spec/workloadRef",
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "lender"}),
        )
    }

    /// As if read from a cluster.
    pub fn live(&self) -> Self {
        let mut live = self.clone();
        live.0.iter_mut().for_each(|object| object["metadata"]["uid"] = "0a".into());
        live
    }

    pub fn revision(&self) -> Revision {
        let (release, related): (Vec<_>, _) =
            self.0.iter().partition(|object| object["metadata"]["name"] == "checkout");
        Revision {
            release: release.first().map(ToString::to_string),
            related: related.into_iter().map(Value::to_string).collect(),
        }
    }

    pub fn to(&self, after: &Self) -> Option<Consequence> {
        change::judge(&Request { before: self.revision(), after: after.revision(), settings: Vec::new() })
            .unwrap()
    }

    /// The effect of a change to `after`, or `untouched`.
    pub fn effect(&self, after: &Self) -> String {
        self.to(after).map_or("untouched".to_owned(), |consequence| consequence.effect)
    }

    /// Asserts the effect of each single edit: an object's name, a field, its value and the effect.
    #[track_caller]
    pub fn assert_effects(&self, edits: &[(&str, &str, Value, &str)]) {
        for (name, pointer, value, effect) in edits {
            let after = self.set(name, pointer, value.clone());
            assert_eq!(self.effect(&after), *effect, "{name} {pointer}: {:#?}", self.to(&after));
        }
    }
}

fn child<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    match key.parse::<usize>() {
        Ok(index) => &mut parent[index],
        Err(_) => &mut parent[key.replace("~1", "/")],
    }
}
