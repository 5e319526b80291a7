//! Argo Rollouts' `Rollout`.

use super::{Kind, Node, Object};

pub const API_VERSION: &str = "argoproj.io/v1alpha1";

/// The label by which the controller tells the pods of one revision from another's.
pub const POD_HASH_LABEL: &str = "rollouts-pod-template-hash";

/// Ends a message about a fault for which the controller stops work on a Rollout.
pub const REJECTED: &str = "so the Rollout is rejected as `InvalidSpec`";

#[derive(Clone, Copy, Debug)]
pub struct Rollout<'a>(pub Object<'a>);

impl<'a> Rollout<'a> {
    pub fn of(object: Object<'a>) -> Option<Self> {
        object.is(Kind::ROLLOUT).then_some(Self(object))
    }

    /// `spec.replicas`, which defaults to 1.
    pub fn replicas(self) -> i64 {
        self.0.at("spec.replicas").int().unwrap_or(1)
    }

    pub fn progress_deadline_seconds(self) -> i64 {
        self.0.at("spec.progressDeadlineSeconds").int().unwrap_or(600)
    }

    pub fn canary(self) -> Option<Canary<'a>> {
        Canary::of(self.0)
    }

    pub fn blue_green(self) -> Option<Node<'a>> {
        Some(self.0.at("spec.strategy.blueGreen")).filter(|strategy| strategy.is_map())
    }

    /// The kind of the workload that lends its pod template, and the field with its name.
    pub fn workload_ref(self) -> Option<(Kind<'a>, Node<'a>)> {
        let reference = self.0.at("spec.workloadRef").present()?;
        Some((Kind::of(reference), reference.get("name")))
    }

    /// The fields that name a Service whose selector the controller manages.
    pub fn managed_services(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let strategy = self.0.at("spec.strategy");
        let fields = [
            "canary.stableService",
            "canary.canaryService",
            "canary.pingPong.pingService",
            "canary.pingPong.pongService",
            "blueGreen.activeService",
            "blueGreen.previewService",
        ];
        fields.into_iter().map(move |path| strategy.at(path)).filter(|name| name.text().is_some())
    }

    /// Whether the Service of this name is its canary or preview Service.
    pub fn previews_with(self, service: &str) -> bool {
        let fields = ["spec.strategy.canary.canaryService", "spec.strategy.blueGreen.previewService"];
        fields.into_iter().any(|path| self.0.at(path).text() == Some(service))
    }

    /// The labels that pods get while they are the canary or the preview.
    pub fn labels_of_new(self) -> Node<'a> {
        let canary = self.0.at("spec.strategy.canary.canaryMetadata.labels").present();
        canary.unwrap_or(self.0.at("spec.strategy.blueGreen.previewMetadata.labels"))
    }

    /// The labels that pods get once they are stable or active.
    pub fn labels_of_stable(self) -> Node<'a> {
        let stable = self.0.at("spec.strategy.canary.stableMetadata.labels").present();
        stable.unwrap_or(self.0.at("spec.strategy.blueGreen.activeMetadata.labels"))
    }

    /// The maps of labels that pods carry only while they have one role, such as canary.
    pub fn role_labels(self) -> impl Iterator<Item = Node<'a>> {
        let strategies = self.0.at("spec.strategy").fields();
        let roles = strategies
            .flat_map(|(_, strategy)| strategy.fields())
            .filter(|(key, _)| key.ends_with("Metadata"));
        roles.filter_map(|(_, metadata)| metadata.get("labels").present())
    }
}

/// A Rollout's `spec.strategy.canary`.
#[derive(Clone, Copy, Debug)]
pub struct Canary<'a>(pub Node<'a>);

impl<'a> Canary<'a> {
    /// The canary strategy of an object that is a Rollout and has one.
    pub fn of(object: Object<'a>) -> Option<Self> {
        let document = object.root().document;
        Some(Canary(Node::at_index(document, document.landmarks.canary?)))
    }

    /// The strategy that `field` is part of.
    pub fn around(field: Node<'a>) -> Self {
        Self::of(field.object()).unwrap_or_else(|| Self(field.object().at("spec.strategy.canary")))
    }

    pub fn rollout(self) -> Rollout<'a> {
        Rollout(self.0.object())
    }

    pub fn steps(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.0.get("steps").items()
    }

    /// The body of each step of one kind, such as `setHeaderRoute`.
    pub fn steps_of(self, kind: &'a str) -> impl Iterator<Item = Node<'a>> + Clone {
        self.steps().filter_map(move |step| step.get(kind).present())
    }

    /// The templates of every experiment step.
    pub fn experiment_templates(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.steps_of("experiment").flat_map(|experiment| experiment.get("templates").items())
    }

    pub fn traffic_routing(self) -> Option<Node<'a>> {
        self.0.get("trafficRouting").present()
    }

    /// The settings of one built-in router, such as `istio`.
    pub fn router(self, name: &'a str) -> Option<Node<'a>> {
        self.traffic_routing()?.get(name).present()
    }

    /// The weight that means all traffic.
    pub fn max_traffic_weight(self) -> i64 {
        self.0.at("trafficRouting.maxTrafficWeight").int().unwrap_or(100)
    }

    /// The fields that name the stable and the canary Service. With ping-pong they swap roles at
    /// each release, and pong is stable until the status says otherwise.
    pub fn stable_and_canary_services(self) -> (Node<'a>, Node<'a>) {
        let Some(pair) = self.0.get("pingPong").present() else {
            return (self.0.get("stableService"), self.0.get("canaryService"));
        };
        let (ping, pong) = (pair.get("pingService"), pair.get("pongService"));
        match self.0.object().at("status.canary.stablePingPong").str() {
            Some("ping") => (ping, pong),
            _ => (pong, ping),
        }
    }
}

impl<'a> Node<'a> {
    /// A string, unless it has a `${VARIABLE}` that Flux or `envsubst` has yet to fill in.
    pub fn rendered(self) -> Option<&'a str> {
        self.str().filter(|text| !text.contains("${"))
    }
}
