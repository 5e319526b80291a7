//! AWS Load Balancer Controller: the weights are JSON in an action annotation of each Ingress.

use super::Router;
use crate::model::Node;
use crate::model::rollout::Canary;

/// The port name that makes a backend stand for an action rather than a Service.
pub const USE_ANNOTATION: &str = "use-annotation";

/// A Rollout's `trafficRouting.alb`.
#[derive(Clone, Copy, Debug)]
pub struct Alb<'a>(pub Node<'a>);

impl<'a> Alb<'a> {
    pub fn of(canary: Canary<'a>) -> Option<Self> {
        Router::Alb.settings(canary).map(Self)
    }

    /// The field that names the weighted action: `rootService`, or else `stableService`.
    pub fn action(self) -> Node<'a> {
        let root = self.0.get("rootService");
        if root.text().is_some() { root } else { self.0.object().at("spec.strategy.canary.stableService") }
    }

    /// The whole key of an annotation such as `target-type`.
    pub fn annotation_key(self, name: &str) -> String {
        format!("{}/{name}", self.0.get("annotationPrefix").text().unwrap_or("alb.ingress.kubernetes.io"))
    }

    /// The key of the annotation that holds the weights.
    pub fn action_key(self) -> Option<String> {
        Some(self.annotation_key(&format!("actions.{}", self.action().text()?)))
    }

    pub fn service_port(self) -> Node<'a> {
        self.0.get("servicePort")
    }
}

/// The target groups of a parsed action. Argo Rollouts writes its keys with capitals.
pub fn target_groups(action: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    action.get_ignoring_case("forwardConfig").get_ignoring_case("targetGroups").items()
}
