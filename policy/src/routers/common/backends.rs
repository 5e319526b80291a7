//! Patches the weights in lists of backends.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Backend, Operations, Role, Route};
use crate::collect::Collect;
use crate::model::Node;
use crate::model::rollout::Canary;
use crate::traffic::number::bounded;
use crate::traffic::split::Split;

/// How a router reads the weights in a list of backends.
#[derive(Clone, Copy)]
pub struct WeightFormat {
    pub most: u32,
    /// Whether they add up to the total, with a missing one as 0. Otherwise each is a share of their sum.
    pub are_percentages: bool,
    /// Whether a weight that is written as a string stays one.
    pub keeps_strings: bool,
}

impl WeightFormat {
    pub const RELATIVE: Self = Self { most: u32::MAX, are_percentages: false, keeps_strings: false };

    fn written_like(self, existing: Node, weight: u32) -> Value {
        if self.keeps_strings && existing.str().is_some() { weight.to_string().into() } else { weight.into() }
    }
}

/// Patches every one of an object's owned `routes` or none, so that they never disagree.
pub fn patch_routes(
    canary: Canary,
    routes: &[Route],
    format: WeightFormat,
    split: &Split,
    operations: &mut Operations,
) -> Result<(), String> {
    if routes.is_empty() {
        return Err("none of its routes is the Rollout's".to_owned());
    }
    let (split, past) = (split.within(format.most), PastExperiments::of(canary));
    routes.iter().try_for_each(|route| {
        Backends { route: route.node, list: route.list, items: &route.backends, format }
            .patch(&split, &past, operations)
    })
}

/// The backends of one route that a Rollout owns.
struct Backends<'a> {
    route: Node<'a>,
    list: Node<'a>,
    items: &'a [Backend<'a>],
    format: WeightFormat,
}

impl<'a> Backends<'a> {
    /// Adds nothing if the route has the split. Otherwise it sets every weight, so that the result
    /// is right even if they have moved since the object was read.
    fn patch(
        &self,
        split: &Split,
        past: &PastExperiments,
        operations: &mut Operations,
    ) -> Result<(), String> {
        let with_role = |role| self.items.iter().filter(move |backend| backend.role == role);
        let (Some(stable), Some(canary)) = (with_role(Role::Stable).next(), with_role(Role::Canary).next())
        else {
            return Err(format!("`{}` needs both a stable and a canary backend", self.list.pointer()));
        };
        if with_role(Role::Stable).count() != with_role(Role::Canary).count() {
            return Err(format!("`{}` repeats one side, which would skew the split", self.list.pointer()));
        }

        let mut unplaced = split.additional().iter().map(|share| (&*share.name, share.weight)).into_map();
        let (mut weights, mut stale, mut foreign) = (Vec::new(), Vec::new(), 0_u32);
        for backend in self.items.iter().filter(|backend| !backend.is_stable_or_canary()) {
            let service = self.service(backend);
            match unplaced.remove(service) {
                Some(weight) => weights.push((backend, weight)),
                None if backend.role == Role::Experiment || past.includes(service) => stale.push(backend),
                None => foreign = foreign.saturating_add(backend.weight().int().map_or(0, bounded)),
            }
        }
        // With percentages, what other destinations hold comes out of stable's, and then out of the canary's.
        let foreign = if self.format.are_percentages { foreign } else { 0 };
        let canary_weight = split.canary().saturating_sub(foreign.saturating_sub(split.stable()));
        weights
            .extend(with_role(Role::Stable).map(|backend| (backend, split.stable().saturating_sub(foreign))));
        weights.extend(with_role(Role::Canary).map(|backend| (backend, canary_weight)));
        if stale.is_empty()
            && unplaced.is_empty()
            && weights.iter().all(|(backend, weight)| self.has(backend, *weight))
        {
            return Ok(());
        }

        operations.guard(self.route.get("name").present().unwrap_or(self.route.get("match")));
        if !unplaced.is_empty() {
            // Without this, sending the same patch again would append the same backends again.
            operations.guard(stable.weight());
        }
        for (backend, weight) in weights {
            guard_position(backend, operations);
            operations.add(backend.node, "weight", self.format.written_like(backend.weight(), weight));
        }
        for backend in stale.into_iter().rev() {
            guard_position(backend, operations);
            operations.remove(backend.node);
        }
        for (service, weight) in unplaced {
            operations.add(self.list, "-", self.copy_of(canary, service, weight));
        }
        Ok(())
    }

    /// A backend's Service, which Istio may give as a longer host name.
    fn service(&self, backend: &Backend<'a>) -> &'a str {
        backend.name.str().and_then(|name| name.split('.').next()).unwrap_or_default()
    }

    fn has(&self, backend: &Backend, weight: u32) -> bool {
        match backend.weight().present() {
            Some(written) => written.to_value() == self.format.written_like(written, weight),
            None => self.format.are_percentages && weight == 0,
        }
    }

    /// A backend for an experiment's Service, modelled on the canary's.
    fn copy_of(&self, canary: &Backend<'a>, service: &str, weight: u32) -> Value {
        let domain =
            canary.name.str().and_then(|name| name.strip_prefix(self.service(canary))).unwrap_or_default();
        let mut copy = canary.node.to_value();
        if let Some(name) = copy.pointer_mut(&canary.name.pointer()[canary.node.pointer().len()..]) {
            *name = format!("{service}{domain}").into();
        }
        if let Some(Value::Object(destination)) = copy.get_mut("destination") {
            // The controller gives that Service the ports of the containers, which may not be the canary's.
            destination.retain(|key, _| key == "host");
        }
        if let Value::Object(fields) = &mut copy {
            fields.insert("weight".into(), self.format.written_like(canary.weight(), weight));
        }
        copy
    }
}

fn guard_position(backend: &Backend, operations: &mut Operations) {
    operations.guard(backend.name);
    operations.guard(backend.node.at("destination.subset"));
}

/// The Services that a Rollout's experiments have had.
struct PastExperiments<'a> {
    named: BTreeSet<&'a str>,
    /// The start of the names that the controller makes up.
    prefix: Option<String>,
}

impl<'a> PastExperiments<'a> {
    fn of(canary: Canary<'a>) -> Self {
        let rollout = canary.0.object();
        let recorded =
            rollout.at("status.canary.weights.additional").items().map(|entry| entry.get("serviceName"));
        let templates = canary.experiment_templates();
        let weighted = templates.filter(|template| template.get("weight").exists());
        Self {
            named: recorded
                .chain(weighted.map(|template| template.at("service.name")))
                .filter_map(Node::text)
                .into_set(),
            prefix: rollout
                .at("status.currentPodHash")
                .text()
                .map(|hash| format!("{}-{hash}-", rollout.name())),
        }
    }

    fn includes(&self, service: &str) -> bool {
        self.named.contains(service) || self.prefix.as_ref().is_some_and(|prefix| service.starts_with(prefix))
    }
}
