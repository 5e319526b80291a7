//! Flux's Kustomization and HelmRelease, as owners that put fields back.

use super::deployer::{FLUX_HELM_GROUP, FLUX_KUSTOMIZE_GROUP};
use super::{Kind, Node, Object};

pub const KUSTOMIZATION: Kind = Kind::new(FLUX_KUSTOMIZE_GROUP, "Kustomization");
pub const HELM_RELEASE: Kind = Kind::new(FLUX_HELM_GROUP, "HelmRelease");
pub const KINDS: [Kind; 2] = [KUSTOMIZATION, HELM_RELEASE];

pub const RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile";
pub const SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const DRIFT_DETECTION: &str = "helm.toolkit.fluxcd.io/driftDetection";

#[derive(Clone, Copy)]
pub struct Flux<'a>(pub Object<'a>);

impl<'a> Flux<'a> {
    pub fn of(object: Object<'a>) -> Option<Self> {
        KINDS.contains(&object.kind()).then_some(Self(object))
    }

    /// The namespace of all that it applies, if that is known.
    pub fn destination(self) -> Option<&'a str> {
        let own = self.0.namespace().0.filter(|_| self.0.is(HELM_RELEASE));
        self.0.at("spec.targetNamespace").text().or(own)
    }

    /// The one of `candidates` that applies `object`, where no rendering has shown it.
    pub fn owner_of(object: Object, candidates: &[Self]) -> Option<Self> {
        let only = |is_owner: &dyn Fn(&Self) -> bool| {
            let mut owners = candidates.iter().copied().filter(is_owner);
            owners.next().filter(|_| owners.next().is_none())
        };
        // Most HelmReleases install someone else's chart, so the namespace alone says nothing.
        let labels =
            ["kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "app.kubernetes.io/instance"];
        let names = labels.map(|key| object.label(key).text());
        only(&|flux| names.contains(&Some(flux.0.name())))
            .or_else(|| only(&|flux| flux.0.is(HELM_RELEASE) && flux.0.name() == object.name()))
            .or_else(|| only(&|flux| flux.0.is(KUSTOMIZATION)))
            .filter(|flux| flux.destination().is_some() && flux.destination() == object.namespace().0)
    }

    /// The setting by which it puts `field` back after another controller has changed it, if it does.
    pub fn reverts(self, field: Node) -> Option<Node<'a>> {
        let (spec, object) = (self.0.spec(), field.object());
        let has = |key, value: &str| {
            let marks = [object.annotation(key), object.label(key)];
            marks.iter().any(|mark| mark.str().is_some_and(|mark| mark.eq_ignore_ascii_case(value)))
        };
        let (setting, ignored, is_exempt) = if self.0.is(HELM_RELEASE) {
            let mode = spec.at("driftDetection.mode");
            (
                mode,
                spec.at("driftDetection.ignore"),
                mode.str() != Some("enabled") || has(DRIFT_DETECTION, "disabled"),
            )
        } else {
            let is_exempt = has(SSA, "IfNotPresent") || has(SSA, "Ignore") || has(RECONCILE, "disabled");
            (spec.get("interval"), spec.get("ignore"), is_exempt)
        };
        let is_ignored = ignored.items().any(|rule| ignores(rule, field));
        (!is_exempt && !is_ignored && !spec.get("suspend").is_true()).then_some(setting)
    }
}

/// A target's `kind` and `name` are regular expressions. One that is no plain name is taken to match.
fn ignores(rule: Node, field: Node) -> bool {
    let (object, pointer) = (field.object(), field.pointer());
    let is_plain = |pattern: &&str| pattern.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let matches =
        |key, actual| rule.get("target").get(key).text().filter(is_plain).is_none_or(|name| name == actual);
    let holds = |outer: &str| {
        pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    matches("kind", object.kind().name)
        && matches("name", object.name())
        && rule.get("paths").items().filter_map(Node::str).any(holds)
}
