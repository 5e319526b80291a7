//! A cluster in memory, which checks the promises of `canary` after every action.

use std::collections::{BTreeMap, BTreeSet};

use rollguard::traffic::Procedure;
use serde_json::Value;

#[derive(Debug, Default)]
pub struct Model {
    /// By kind and name.
    objects: BTreeMap<(String, String), Value>,
    /// The pods that each Deployment had when it was last waited for.
    ready: BTreeMap<String, Pods>,
}

#[derive(Debug)]
struct Pods {
    labels: Value,
    count: f64,
}

impl Model {
    pub fn running(objects: &[Value]) -> Self {
        let mut model = Self::default();
        for object in objects {
            let (kind, name) = (text(&object["kind"]), text(&object["metadata"]["name"]));
            model.objects.insert((kind.clone(), name.clone()), object.clone());
            if kind == "Deployment" {
                model.wait(&name);
            }
        }
        model
    }

    pub fn objects(&self) -> Vec<Value> {
        self.objects.values().cloned().collect()
    }

    pub fn get(&self, kind: &str, name: &str) -> &Value {
        &self.objects[&(kind.to_owned(), name.to_owned())]
    }

    pub fn names(&self) -> BTreeSet<&(String, String)> {
        self.objects.keys().collect()
    }

    pub fn carry_out(&mut self, procedure: &Procedure) {
        for action in &procedure.actions {
            let key = (action.object.kind.clone(), action.object.name.clone());
            match action.verb.as_str() {
                "apply" => self.apply(key, serde_json::from_str(action.manifest.as_ref().unwrap()).unwrap()),
                "wait" => self.wait(&key.1),
                _ => {
                    self.objects.remove(&key).expect("only what exists is deleted");
                    self.ready.retain(|name, _| key != ("Deployment".to_owned(), name.clone()));
                }
            }
            if self.objects.contains_key(&("Service".to_owned(), "web".to_owned())) {
                self.shares();
            }
        }
    }

    /// The percentage of the traffic to Service `web` that each Deployment gets.
    pub fn shares(&self) -> BTreeMap<&str, f64> {
        let backends = self.backends();
        let total: f64 = backends.iter().map(|(_, weight)| weight).sum();
        let mut shares = BTreeMap::new();
        for (service, weight) in backends.iter().filter(|(_, weight)| *weight > 0.0) {
            let selector = &self.get("Service", service)["spec"]["selector"];
            let selected: Vec<_> =
                self.ready.iter().filter(|(_, pods)| matches(selector, &pods.labels)).collect();
            let count: f64 = selected.iter().map(|(_, pods)| pods.count).sum();
            assert!(count > 0.0, "Service {service} has traffic and no pods: {self:#?}");
            for (name, pods) in selected {
                *shares.entry(name.as_str()).or_default() += 100.0 * weight / total * pods.count / count;
            }
        }
        shares
    }

    /// Traffic passes a route, if there is one, and then a TrafficSplit, if there is one.
    fn backends(&self) -> Vec<(String, f64)> {
        let weighted = |kind: &str, list: &str, name: &str| {
            let (_, object) = self.objects.iter().find(|(key, _)| key.0 == kind)?;
            let backends = object.pointer(list)?.as_array()?.iter();
            Some(
                backends
                    .map(|backend| (text(&backend[name]), backend["weight"].as_f64().unwrap_or(1.0)))
                    .collect(),
            )
        };
        let whole = || vec![("web".to_owned(), 100.0)];
        let routed: Vec<_> = weighted("HTTPRoute", "/spec/rules/0/backendRefs", "name").unwrap_or_else(whole);
        let split = |(service, weight): (String, f64)| {
            let parts = weighted("TrafficSplit", "/spec/backends", "service").filter(|_| service == "web");
            let parts: Vec<_> = parts.unwrap_or(vec![(service, 100.0)]);
            parts.into_iter().map(move |(service, part)| (service, weight * part))
        };
        routed.into_iter().flat_map(split).collect()
    }

    fn apply(&mut self, key: (String, String), object: Value) {
        let spec = &object["spec"];
        if key.0 == "Deployment" {
            assert!(
                matches(&spec["selector"]["matchLabels"], &spec["template"]["metadata"]["labels"]),
                "{object}"
            );
            // Pods go at once, but only come with a wait.
            let wanted = spec["replicas"].as_f64().unwrap();
            self.ready.entry(key.1.clone()).and_modify(|pods| pods.count = pods.count.min(wanted));
        }
        if let Some(before) = self.objects.get(&key) {
            assert_eq!(before["spec"]["selector"], spec["selector"], "the selector of {key:?} changed");
        }
        self.objects.insert(key, object);
    }

    fn wait(&mut self, name: &str) {
        let spec = &self.get("Deployment", name)["spec"];
        let pods = Pods {
            labels: spec["template"]["metadata"]["labels"].clone(),
            count: spec["replicas"].as_f64().unwrap(),
        };
        self.ready.insert(name.to_owned(), pods);
    }
}

fn matches(selector: &Value, labels: &Value) -> bool {
    selector.as_object().unwrap().iter().all(|(key, value)| labels[key] == *value)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
