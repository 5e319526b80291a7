use crate::routers::gateway::Plugin;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "gateway/step-ignored-by-plugin",
    severity: Severity::Warning,
    summary: "The Gateway API plugin skips a step and reports success",
    why: "The release continues as if the canary had been tested with that traffic.\n\n\
          - Header routes work only on an `httpRoute` or `grpcRoute`, or on a listed route with \
          `useHeaderRoutes: true`.\n\
          - Experiments get traffic only through HTTPRoutes.\n\
          - The plugin never mirrors.",
    bad: "
# With a setHeaderRoute step.
httpRoutes:
  - name: checkout
",
    good: "
httpRoutes:
  - name: checkout
    useHeaderRoutes: true
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(plugin) = Canary::of(subject).and_then(Plugin::of) else { return };
    let (canary, routes) = (plugin.canary, plugin.named_routes());
    let mut kinds =
        routes.iter().map(|route| route.kind).chain(plugin.selectors().map(|(kind, _)| kind)).peekable();
    if has_other_router(plugin) || kinds.peek().is_none() {
        return;
    }
    let mut report = |step: Node, message: &str, help: &str| {
        cx.report(step, message, help).related(plugin.settings, "the plugin's settings");
    };
    let adds_route = |step: &Node| !step.get("match").is_empty();
    if !routes.iter().any(|route| route.takes_header_routes) {
        for step in canary.steps_of("setHeaderRoute").filter(adds_route) {
            report(
                step,
                "none of the plugin's routes accepts header routes, so this step will send nothing to \
                 the canary",
                "list an HTTPRoute or GRPCRoute by name, with `useHeaderRoutes: true`",
            );
        }
    }
    for step in canary.steps_of("setMirrorRoute").filter(adds_route) {
        report(
            step,
            "the Gateway API plugin does not mirror, so this step will send nothing to the canary",
            "remove the step, or add a `RequestMirror` filter to the route yourself",
        );
    }
    if !kinds.any(|kind| kind == Kind::HTTP_ROUTE) {
        let templates = canary.experiment_templates();
        for weight in templates.filter_map(|template| template.get("weight").present()) {
            report(
                weight,
                "the Gateway API plugin adds experiments only to HTTPRoutes, so these pods will get no traffic",
                "remove the weight, or route through an HTTPRoute",
            );
        }
    }
}

fn has_other_router(plugin: Plugin) -> bool {
    let routing = plugin.canary.0.get("trafficRouting");
    let is_built_in = |(key, settings): (&str, Node)| key != "plugins" && settings.is_map();
    routing.fields().any(is_built_in) || routing.get("plugins").fields().nth(1).is_some()
}
