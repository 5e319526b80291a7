use super::self_heal::{Healer, ROLLOUTS_CONTROLLER};
use crate::model::argocd::Application;
use crate::model::rollout::POD_HASH_LABEL;
use crate::routers::alb::Alb;
use crate::routers::gateway::Plugin;
use crate::routers::istio::Istio;
use crate::routers::{self, Router, appmesh};
use crate::rules::gateway::driven_routes;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/self-heal-routing",
    severity: Severity::Warning,
    summary: "Argo CD undoes the weights, routes or pod hashes that a Rollout writes",
    why: "The two controllers overwrite each other, so traffic flaps throughout a release. The Application \
          must ignore each field that the Rollout writes: weights, the routes of header and mirror steps, \
          the labels of DestinationRule subsets and, with server-side apply, the selectors of its Services. \
          It also needs `RespectIgnoreDifferences=true` or `ApplyOutOfSyncOnly=true`, or each sync applies \
          them anyway.",
    bad: "
syncPolicy:
  automated: {selfHeal: true}
",
    good: "
syncPolicy:
  automated: {selfHeal: true}
  syncOptions: [ApplyOutOfSyncOnly=true, RespectIgnoreDifferences=true]
ignoreDifferences:
  - group: networking.istio.io
    kind: VirtualService
    jqPathExpressions: ['.spec.http[].route[]?.weight']
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const PROTECTIONS: &[&str] = &["RespectIgnoreDifferences", "ApplyOutOfSyncOnly"];

/// Fields of one object that a Rollout writes.
struct Write<'a> {
    /// The Rollout's field that names the object.
    claim: Node<'a>,
    what: Written<'a>,
    fields: Vec<Node<'a>>,
}

#[derive(Clone, Copy)]
enum Written<'a> {
    Weights,
    /// The route of this name that a step adds to a list.
    Route(&'a str),
    SubsetHashes,
    SelectorHash,
}

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if Application::KINDS.into_iter().all(|kind| cx.related(kind).is_empty()) {
        return;
    }
    let own_healer = Healer::of(subject, cx.settings.source_path, cx);
    for write in writes(Rollout(subject), cx) {
        let Some(object) = write.fields.first().map(|field| field.object()) else { continue };
        let is_beside = !object.is_live() && object.namespace().may_be(subject.namespace());
        let Some(healer) = (if is_beside { own_healer } else { Healer::of(object, None, cx) }) else {
            continue;
        };
        let is_server_side = healer.application.has_sync_option("ServerSideApply", object);
        let mut fields = write.fields;
        match write.what {
            // A client-side apply and its diff leave alone a key that the manifest does not have.
            Written::Weights if !is_server_side => fields.retain(|field| field.exists()),
            Written::SelectorHash if !is_server_side => continue,
            Written::Route(name) if healer.application.ignores_by_name(object, name) => continue,
            _ => {}
        }
        let Some(reset) = healer.reset(&fields, ROLLOUTS_CONTROLLER, PROTECTIONS, cx) else { continue };
        let (what, path) = match write.what {
            Written::Weights => {
                (format!("reset the weights in {object} during a release"), jq_path(reset.field))
            }
            Written::Route(_) if reset.is_ignored() => continue,
            Written::Route(name) => (
                format!("remove route `{name}` from {object} as soon as a step adds it"),
                format!("{} | select(.name == \"{name}\")", jq_path(reset.field)),
            ),
            Written::SubsetHashes => (
                format!(
                    "drop the pod hashes whenever it applies {object}, and both subsets will select every pod"
                ),
                ".spec.subsets[].labels".to_owned(),
            ),
            Written::SelectorHash => (
                format!(
                    "drop the pod hash from the selector of {object}, which will then select every revision"
                ),
                format!(".spec.selector[\"{POD_HASH_LABEL}\"]"),
            ),
        };
        let remedy = format!(
            "add `{{group: '{}', kind: {}, jqPathExpressions: ['{path}']}}` to the Application's \
             `ignoreDifferences`, and set `RespectIgnoreDifferences=true`",
            object.kind().group,
            object.kind().name,
        );
        let written = reset.field.present().unwrap_or(reset.field.parent());
        reset.report(write.claim, &what, remedy, cx).related(written, "the Rollout writes here");
    }
}

fn writes<'a>(rollout: Rollout<'a>, cx: &Context<'a>) -> Vec<Write<'a>> {
    let mut writes = Vec::new();
    for claim in rollout.managed_services() {
        let hash =
            cx.named_by(Kind::SERVICE, claim).map(|service| service.at("spec.selector").get(POD_HASH_LABEL));
        writes.push(Write { claim, what: Written::SelectorHash, fields: hash.into_iter().collect() });
    }
    let Some(canary) = rollout.canary() else { return writes };
    let objects_of = |router| cx.objects_of(router, canary).into_iter().map(move |given| (router, given));
    for (router, (claim, object)) in Router::used_by(canary).flat_map(objects_of) {
        let (what, fields) =
            router_fields(canary, router, object, cx).unwrap_or((Written::Weights, Vec::new()));
        writes.push(Write { claim, what, fields });
        writes
            .extend(added_routes(canary, claim, object.at("spec.http")).filter(|_| router == Router::Istio));
    }
    let Some(plugin) = Plugin::of(canary) else { return writes };
    let Some((stable, canary_name)) = plugin.stable_and_canary() else { return writes };
    for (route, claim) in driven_routes(plugin, cx) {
        let rules = plugin.weighted_rules(route).into_iter();
        let backends = rules.flat_map(|rule| [rule.backend(stable), rule.backend(canary_name)]).flatten();
        writes.push(Write {
            claim,
            what: Written::Weights,
            fields: backends.map(|b| b.0.get("weight")).collect(),
        });
        if plugin.named_routes().iter().any(|named| named.takes_header_routes && named.field.is(claim)) {
            writes.extend(added_routes(canary, claim, route.0.at("spec.rules")));
        }
    }
    writes
}

/// `None` where the controller writes to an object of its own making.
fn router_fields<'a>(
    canary: Canary<'a>,
    router: Router,
    object: Object<'a>,
    cx: &Context<'a>,
) -> Option<(Written<'a>, Vec<Node<'a>>)> {
    let weights = |object| {
        let backends = routers::owned_routes(canary, object).into_iter().flat_map(|route| route.backends);
        backends.filter(|backend| backend.is_stable_or_canary()).map(|backend| backend.weight()).collect()
    };
    let fields = match router {
        Router::Istio if object.is(Kind::DESTINATION_RULE) => {
            let sides = Istio::of(canary)?.sides();
            let subsets = object.at("spec.subsets").items();
            let owned = subsets.filter(|subset| sides.role_of(subset.get("name").text()).is_some());
            return Some((
                Written::SubsetHashes,
                owned.map(|subset| subset.get("labels").get(POD_HASH_LABEL)).collect(),
            ));
        }
        Router::Istio | Router::Traefik | Router::Apisix => weights(object),
        Router::AppMesh => {
            let named = appmesh::virtual_router(object)?;
            weights(cx.find(named.kind, named.namespace, named.name)?)
        }
        Router::Alb if !object.is_live() => {
            vec![object.at("metadata.annotations").find(&Alb::of(canary)?.action_key()?)?]
        }
        Router::Alb | Router::Ambassador | Router::Nginx | Router::Smi => return None,
    };
    Some((Written::Weights, fields))
}

/// The first route that a step adds to `list`. A rule that hides a whole item hides that one too.
fn added_routes<'a>(canary: Canary<'a>, claim: Node<'a>, list: Node<'a>) -> impl Iterator<Item = Write<'a>> {
    let names = routers::route_steps(canary).filter(|step| routers::adds_route(*step));
    let names = names.filter_map(|step| step.get("name").text()).take(1);
    names.map(move |name| Write { claim, what: Written::Route(name), fields: list.items().take(1).collect() })
}

/// The jq path to this field in every item of the lists above it.
fn jq_path(field: Node) -> String {
    let parent = field.parent();
    if parent.is(field) {
        return String::new();
    }
    match field.key() {
        Some(key) if key.chars().all(|c| c.is_ascii_alphanumeric()) => format!("{}.{key}", jq_path(parent)),
        Some(key) => format!("{}[\"{key}\"]", jq_path(parent)),
        None => format!("{}[]?", jq_path(parent)),
    }
}
