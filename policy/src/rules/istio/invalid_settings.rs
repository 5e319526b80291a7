use super::view::View;
use crate::routers::istio::{SETTINGS, VirtualServiceName};
use crate::rules::conformance::{report_missing, report_unknown, report_wrong_type};
use crate::rules::newer;
use crate::rules::prelude::*;
use crate::rules::routing::shared::{require_name, require_one_form};
use crate::schema::{argo, validator};

pub(super) const RULE: Rule = Rule {
    id: "istio/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.istio` is incomplete or contradicts itself",
    why: "Set exactly one of `virtualService` and `virtualServices`. A `destinationRule` needs a name and \
          two different subsets, and must be in the Rollout's namespace.\n\n\
          In a VirtualService name, a dot starts the namespace. Before 1.10 that is the first dot, so a \
          VirtualService with a dot in its name is never found. Since 1.10 it is the last dot, so \
          `checkout.shop.svc.cluster.local` is not found.",
    bad: "
istio:
  virtualService: {name: checkout}
  virtualServices: [{name: checkout-edge}]
",
    good: "
istio:
  virtualServices: [{name: checkout}, {name: checkout-edge}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let istio = &view.istio;
    let settings = istio.settings;
    require_one_form(settings, "virtualService", "virtualServices", cx);
    for entry in
        settings.get("virtualService").present().into_iter().chain(settings.get("virtualServices").items())
    {
        require_name(entry.get("name"), "the VirtualService", cx);
    }
    if istio.is_plugin() {
        check_form(settings, cx);
    } else if cx.settings.argo.is_some() {
        VirtualServiceName::all(settings).for_each(|name| check_dots(name, cx));
    }
    let Some(subsets) = istio.subsets else { return };
    if let Some(rule) = istio.destination_rule().filter(|rule| cx.given.find_named(*rule).is_none())
        && let Some(stray) = cx.find(rule.kind, Namespace::ANY, rule.name)
    {
        cx.report(
            rule.field,
            format!("{stray} is not in the Rollout's namespace, so Argo Rollouts will not find it"),
            "move it to the Rollout's namespace; only a VirtualService may be in another",
        )
        .related(stray.at("metadata.namespace"), "not the Rollout's")
        .severity(Severity::Warning);
    }
    require_name(settings.at("destinationRule.name"), "the DestinationRule", cx);
    require_name(subsets.stable, "the stable subset", cx);
    require_name(subsets.canary, "the canary subset", cx);
    if subsets.named().count() == 2 && !subsets.are_distinct() {
        cx.report(
            subsets.canary,
            format!(
                "`{}` is both the stable and the canary subset, so the new version will get every request",
                subsets.canary
            ),
            "give each side a subset of its own",
        )
        .related(subsets.stable, "the same name");
    }
}

/// No CRD describes the settings of a plugin.
fn check_form<'a>(settings: Node<'a>, cx: &mut Context<'a>) {
    const EFFECT: &str = "so the plugin continues without it";
    let faults = validator::faults(settings, argo::schema_of(SETTINGS));
    report_unknown(&faults, EFFECT, (true, "remove it"), cx);
    report_missing(&faults, &faults, "so no weight can be set", cx);
    faults.iter().for_each(|fault| report_wrong_type(fault, EFFECT, cx));
}

/// Reports a name that leads to a given VirtualService, but not as the release in use reads it.
fn check_dots<'a>(name: VirtualServiceName<'a>, cx: &mut Context<'a>) {
    let (old, new) = (name.by_first_dot(), name.by_last_dot());
    let (keeps_dots, since) = (cx.argo_has(Behaviour::IstioDottedNames), Behaviour::IstioDottedNames.since());
    let read = if keeps_dots { new } else { old };
    let mut readings = [read, old, new, name.as_written()].into_iter();
    let Some(meant) = readings.find_map(|named| cx.given.find_named(named)).filter(|meant| !read.is(*meant))
    else {
        return;
    };
    if new.is(meant) && cx.may_be_as_new_as(since) {
        let (message, help) = newer::needs("a VirtualService with a dot in its name", since);
        cx.report(read.field, message, help).severity(Severity::Note);
        return;
    }
    let help = match meant.namespace().0.unwrap_or("NAMESPACE") {
        namespace if keeps_dots => format!("write `{}.{namespace}`", meant.name()),
        _ if new.is(meant) => {
            format!("give the VirtualService a name without dots, or upgrade to Argo Rollouts {since}")
        }
        _ => "give the VirtualService a name without dots".to_owned(),
    };
    let namespace = read.namespace.0.unwrap_or_default();
    let message = format!(
        "this name is read as `{}` in namespace `{namespace}`, so the Rollout will be rejected",
        read.name
    );
    cx.report(read.field, message, help).related(meant.at("metadata.name"), "will not be found");
}
