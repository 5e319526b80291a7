//! Every function of the other interfaces, with JSON for its arguments and its answer.

mod decode;
mod encode;

use serde_json::Value;

use crate::api::{
    InvalidInput, admission, argo_plugin, catalog, change, controllers, drift, progress, traffic, upgrade,
    validate,
};
use crate::component::Component;
use decode::Fields;
use encode::Encode;

/// Calls the function `name`, such as `validate.check`. The answer and the refusal are both JSON.
pub fn call(name: &str, arguments: String) -> Result<String, String> {
    dispatch(name, arguments).map(|answer| answer.to_string()).map_err(|error| error.encode().to_string())
}

fn dispatch(name: &str, arguments: String) -> Result<Value, InvalidInput> {
    let parsed = serde_json::from_str(&arguments)
        .map_err(|error| InvalidInput::new(format!("the arguments are not valid JSON: {error}")))?;
    drop(arguments);
    let mut arguments = Fields::of(parsed)?;

    macro_rules! call {
        ($interface:ident::$function:ident($($parameter:ident),*)) => {{
            $(let $parameter = arguments.take(stringify!($parameter))?;)*
            arguments.finish()?;
            <Component as $interface::Guest>::$function($($parameter),*)
        }};
    }
    Ok(match name {
        "validate.rules" => call!(validate::rules()).encode(),
        "validate.references" => call!(validate::references(subject, settings))?.encode(),
        "validate.check" => call!(validate::check(request))?.encode(),
        "traffic.references" => call!(traffic::references(subject, settings))?.encode(),
        "traffic.weights" => call!(traffic::weights(rollout, related, settings))?.encode(),
        "traffic.patches" => call!(traffic::patches(rollout, related, split, settings))?.encode(),
        "traffic.plan" => call!(traffic::plan(subject, related, settings))?.encode(),
        "traffic.plan-references" => call!(traffic::plan_references(subject, settings))?.encode(),
        "traffic.current-stage" => call!(traffic::current_stage(subject, related, settings))?.encode(),
        "traffic.canary" => call!(traffic::canary(phase, manifests, live, settings))?.encode(),
        "progress.step" => call!(progress::step(state, observation, settings))?.encode(),
        "progress.condense" => call!(progress::condense(object))?.encode(),
        "progress.references" => call!(progress::references(subject, settings))?.encode(),
        "progress.gate" => call!(progress::gate(state, observation, settings))?.encode(),
        "progress.explain-references" => call!(progress::explain_references(subject, settings))?.encode(),
        "progress.explain" => call!(progress::explain(state, observation, settings))?.encode(),
        "drift.diff" => call!(drift::diff(request))?.encode(),
        "admission.review" => call!(admission::review(request))?.encode(),
        "admission.decide" => call!(admission::decide(objects, findings, settings))?.encode(),
        "catalog.groups" => call!(catalog::groups()).encode(),
        "change.references" => call!(change::references(subject, settings))?.encode(),
        "change.judge" => call!(change::judge(request))?.encode(),
        "controllers.release" => call!(controllers::release(version))?.encode(),
        "controllers.searches" => call!(controllers::searches()).encode(),
        "controllers.installed" => call!(controllers::installed(found, settings))?.encode(),
        "upgrade.judge" => call!(upgrade::judge(request, version))?.encode(),
        "argo-plugin.references" => call!(argo_plugin::references(rollout, order, settings))?.encode(),
        "argo-plugin.carry-out" => call!(argo_plugin::carry_out(rollout, related, order, settings))?.encode(),
        "argo-plugin.measure" => call!(argo_plugin::measure(state, observation, revision))?.encode(),
        _ => return Err(InvalidInput::new(format!("there is no function `{name}`"))),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(name: &str, arguments: impl ToString) -> String {
        dispatch(name, arguments.to_string()).unwrap_err().message
    }

    #[test]
    fn every_function_of_the_wit_can_be_called() {
        let interfaces = [
            ("validate", include_str!("../../../wit/validate.wit")),
            ("traffic", include_str!("../../../wit/traffic.wit")),
            ("progress", include_str!("../../../wit/progress.wit")),
            ("drift", include_str!("../../../wit/drift.wit")),
            ("admission", include_str!("../../../wit/admission.wit")),
            ("catalog", include_str!("../../../wit/catalog.wit")),
            ("change", include_str!("../../../wit/change.wit")),
            ("controllers", include_str!("../../../wit/controllers.wit")),
            ("argo-plugin", include_str!("../../../wit/argo-plugin.wit")),
            ("upgrade", include_str!("../../../wit/upgrade.wit")),
        ];
        for (interface, wit) in interfaces {
            for (function, _) in wit.lines().filter_map(|line| line.trim().split_once(": func(")) {
                let message = refusal(&format!("{interface}.{function}"), json!({"surplus": 1}));
                assert!(message.starts_with("`arguments."), "{message}");
            }
        }
        assert_eq!(refusal("validate.nothing", "{}"), "there is no function `validate.nothing`");
    }

    #[test]
    fn options_and_lists_may_be_left_out() {
        let arguments = json!({"request": {"desired": r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#}});
        let comparison = dispatch("drift.diff", arguments.to_string()).unwrap();
        assert_eq!(comparison["status"], "missing");
        assert_eq!(
            comparison["object"],
            json!({"apiVersion": "v1", "kind": "ConfigMap", "namespace": null, "name": "a"})
        );
    }

    #[test]
    fn a_bad_argument_is_named() {
        let check = |request| refusal("validate.check", json!({"request": request}));
        assert_eq!(check(json!({})), "`arguments.request.subject` must be a string");
        assert_eq!(
            check(json!({"subject": "{}", "related": ["{}", {}]})),
            "`arguments.request.related[1]` must be a string"
        );
        assert_eq!(check(json!({"subject": "{}", "relatd": []})), "`arguments.request.relatd` is not known");
        assert_eq!(
            refusal("traffic.patches", json!({"rollout": "{}", "split": {"canary": -1}})),
            "`arguments.split.canary` must be a whole number from 0 to 4294967295"
        );
        assert_eq!(refusal("validate.rules", "[]"), "`arguments` must be an object");
        assert!(refusal("validate.rules", "{").starts_with("the arguments are not valid JSON"));
    }
}
