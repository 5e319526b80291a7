//! Look-ups and checks that the rules of several routers use.

use std::collections::BTreeSet;

use crate::model::rollout::POD_HASH_LABEL;
use crate::model::routers::ingress::Ingress;
use crate::model::routers::istio::Istio;
use crate::model::routers::{self, Named, Role, Route, Router, appmesh};
use crate::model::selector::unmatched_labels;
use crate::rules::prelude::*;
use crate::wording::{closest, quoted_list};

impl<'a> Context<'a> {
    pub(in crate::rules) fn find_named(&self, named: Named) -> Option<Object<'a>> {
        self.find(named.kind, named.namespace, named.name)
    }

    /// The given objects that a Rollout names for one router, each once, with the field that names it.
    pub(in crate::rules) fn objects_of(
        &self,
        router: Router,
        canary: Canary<'a>,
    ) -> Vec<(Node<'a>, Object<'a>)> {
        let mut seen = BTreeSet::new();
        let given = router
            .objects(canary)
            .into_iter()
            .filter_map(|named| Some((named.field, self.find_named(named)?)));
        given.filter(|(_, object)| seen.insert(object.number())).collect()
    }

    pub(in crate::rules) fn ingresses_of(
        &self,
        router: Router,
        canary: Canary<'a>,
    ) -> Vec<(Node<'a>, Ingress<'a>)> {
        self.objects_of(router, canary).into_iter().map(|(field, object)| (field, Ingress(object))).collect()
    }

    /// The given objects of a kind in the Rollout's namespace that it names for no router.
    pub(in crate::rules) fn unlisted(&self, kind: Kind, canary: Canary<'a>) -> Vec<Object<'a>> {
        let named = routers::routing_objects(canary).into_iter().filter(|(_, named)| named.kind == kind);
        let mut seen: BTreeSet<_> = named.map(|(_, named)| named.name).collect();
        let mut others = self.related(kind);
        others.retain(|other| {
            other.namespace().may_be(canary.0.object().namespace()) && seen.insert(other.name())
        });
        others
    }

    /// Each given object in which a router of the Rollout sets the weights of backends.
    pub(in crate::rules) fn weighted_objects(&self, canary: Canary<'a>) -> Vec<Weighted<'a>> {
        let istio = Istio::of(canary);
        let routes = |object: Object<'a>| match &istio {
            Some(istio) if object.is(Kind::VIRTUAL_SERVICE) => istio.routes(object),
            _ => routers::routes(canary, object),
        };
        let mut found = Vec::new();
        for router in [Router::Istio, Router::Traefik, Router::Apisix, Router::AppMesh] {
            for (field, named) in self.objects_of(router, canary) {
                let object = match named.kind() {
                    Kind::DESTINATION_RULE => None,
                    appmesh::VIRTUAL_SERVICE => {
                        appmesh::virtual_router(named).and_then(|next| self.find_named(next))
                    }
                    _ => Some(named),
                };
                found.extend(object.map(|object| Weighted { router, field, object, routes: routes(object) }));
            }
        }
        found
    }
}

/// A routing object with its routes.
pub(in crate::rules) struct Weighted<'a> {
    pub router: Router,
    /// The field of the Rollout that leads to it.
    pub field: Node<'a>,
    pub object: Object<'a>,
    pub routes: Vec<Route<'a>>,
}

impl<'a> Weighted<'a> {
    pub fn owned(&self) -> impl Iterator<Item = &Route<'a>> {
        self.routes.iter().filter(|route| route.is_owned())
    }
}

/// Reports a setting that has both its singular and its plural form, or neither.
pub(in crate::rules) fn require_one_form<'a>(
    settings: Node<'a>,
    one: &'a str,
    many: &'a str,
    cx: &mut Context<'a>,
) {
    let (single, list) = (settings.get(one), settings.get(many));
    match (single.is_map() || single.text().is_some(), !list.is_empty()) {
        (true, true) => {
            cx.report(
                single,
                format!("both `{one}` and `{many}` are set, so the Rollout will be rejected"),
                format!("move this into `{many}`"),
            )
            .related(list, "also set");
        }
        (false, false) => {
            cx.report(
                settings,
                format!("neither `{one}` nor `{many}` is set, so the Rollout will be rejected"),
                "set one of them",
            );
        }
        _ => {}
    }
}

/// Reports an empty name, as a chart leaves for an unset value. The schema catches a missing one.
pub(in crate::rules) fn require_name(field: Node, what: &str, cx: &mut Context) {
    if field.str() == Some("") {
        let key = field.key().unwrap_or_default();
        cx.report(field, format!("`{key}` is empty, so no weight can be set"), format!("name {what}"));
    }
}

/// Reports a setting that the schema lets be missing although the router cannot work without it.
pub(in crate::rules) fn require_setting(field: Node, what: &str, cx: &mut Context) {
    if !field.exists() {
        let key = field.key().unwrap_or_default();
        cx.report(
            field,
            format!("`{key}` is missing, so no weight can be set"),
            format!("add it, to name {what}"),
        );
    }
}

/// Reports each Ingress of a router that has no path to the Service or action that `wanted` names.
pub(in crate::rules) fn require_path_to<'a>(
    wanted: Node<'a>,
    router: Router,
    canary: Canary<'a>,
    cx: &mut Context<'a>,
) {
    let Some(name) = wanted.text() else { return };
    for (field, ingress) in cx.ingresses_of(router, canary) {
        if ingress.backends_to(name).next().is_some() {
            continue;
        }
        let routed: BTreeSet<_> = ingress.backends().filter_map(|backend| backend.service().text()).collect();
        let help = if ingress.default_backend().service().text() == Some(name) {
            format!("the default backend does not count: add a rule with a path to `{name}`")
        } else {
            format!("send a path to `{name}`; now the paths go to {}", quoted_list(routed))
        };
        cx.report(
            field,
            format!("{} has no path to `{name}`, so the Rollout will be rejected", ingress.0),
            help,
        )
        .related(ingress.0.at("spec.rules"), format!("no backend here is `{name}`"))
        .related(wanted, "the backend that the controller looks for");
    }
}

/// Suggests the nearest of `candidates`, or else gives `advice`.
pub(in crate::rules) fn suggest<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
    advice: String,
) -> String {
    // Every mistake in a long list would otherwise be compared with every name in another.
    closest(word, candidates.take(200)).map_or(advice, |name| format!("did you mean `{name}`?"))
}

/// The first of the `wanted` labels that the pods of one side will not have.
pub(in crate::rules) fn label_lacking<'a>(
    wanted: Node<'a>,
    side: Role,
    canary: Canary,
    template: Node,
) -> Option<Node<'a>> {
    let added =
        canary.0.at(if side == Role::Stable { "stableMetadata.labels" } else { "canaryMetadata.labels" });
    unmatched_labels(wanted, template.at("metadata.labels")).find(|label| {
        let key = label.key().unwrap_or_default();
        // The controller, the mesh or the node gives an endpoint these.
        let comes_later = key == POD_HASH_LABEL
            || key.contains("istio.io/")
            || key.starts_with("topology.")
            || key.starts_with("kubernetes.io/");
        !comes_later && added.find(key).map(Node::text) != Some(label.text())
    })
}
