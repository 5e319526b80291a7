//! ingress-nginx: the weight is an annotation on a copy of each stable Ingress.

use super::ingress::Ingress;
use super::prelude::*;

pub const NGINX: &Profile = &Profile {
    name: "NGINX",
    key: Key::BuiltIn(field("nginx", SETTINGS)),
    kinds: &[ingress::KIND],
    features: &[(Feature::MaxWeight, Behaviour::NginxMaxWeight)],
    read: |settings| Rc::new(Nginx(settings)),
};

const SETTINGS: Shape = Struct(&[
    field("stableIngress", Text),
    field("stableIngresses", TEXTS).since(1, 5),
    field("additionalIngressAnnotations", TEXT_MAP),
    field("annotationPrefix", Text),
    field("canaryIngressAnnotations", TEXT_MAP).since(1, 8),
]);

const DEFAULT_PREFIX: &str = "nginx.ingress.kubernetes.io";

/// A smaller `canary-weight-total` counts as this.
pub const LEAST_TOTAL: i64 = 100;

/// A Rollout's `trafficRouting.nginx`.
#[derive(Clone, Copy, Debug)]
pub struct Nginx<'a>(pub Node<'a>);

impl<'a> Nginx<'a> {
    pub fn of(canary: Canary<'a>) -> Option<Self> {
        NGINX.settings(canary).map(Self)
    }

    pub fn annotation_prefix(self) -> &'a str {
        self.0.get("annotationPrefix").text().unwrap_or(DEFAULT_PREFIX)
    }

    /// The whole key of an annotation such as `canary-weight`.
    pub fn annotation_key(self, name: &str) -> String {
        format!("{}/{name}", self.annotation_prefix())
    }

    /// The name of the copy that the controller makes of a stable Ingress.
    pub fn canary_ingress_name(self, stable_ingress: &str) -> String {
        canary_name(&format!("{}-{stable_ingress}", self.0.object().name()))
    }

    /// The annotation that makes `ingress` a canary of another, if it has it.
    pub fn canary_mark(self, ingress: Object<'a>) -> Option<Node<'a>> {
        let mark = ingress.at("metadata.annotations").find(&self.annotation_key("canary"));
        mark.filter(|mark| mark.str() == Some("true"))
    }
}

impl<'a> Router<'a> for Nginx<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    fn objects(&self) -> Vec<Named<'a>> {
        named_by_each(Kind::INGRESS, one_or_many(self.0, "stableIngress", "stableIngresses"))
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        let services = self.services();
        needs.users_of(services.stable, Kind::INGRESS);
        needs.users_of(services.canary, Kind::INGRESS);
    }

    fn ports(&self) -> Ports {
        Ports::OfServiceOrContainer
    }

    fn shared_ports(&self, given: &Given<'a>) -> Vec<Node<'a>> {
        let Some(stable) = self.services().stable.text() else { return Vec::new() };
        let ingresses = self.given_objects(given).into_iter().map(|(_, object)| Ingress(object));
        ingresses.flat_map(|ingress| ingress.backends_to(stable)).map(|backend| backend.port()).collect()
    }

    fn ingress_class(&self) -> Option<&'static str> {
        ingress::class_unless_imitated(self.0, "nginx")
    }

    fn patch_targets(&self) -> Option<Vec<PatchTarget<'a>>> {
        let copy =
            |stable: Named<'a>| PatchTarget { name: self.canary_ingress_name(stable.name), ..stable.into() };
        Some(self.objects().into_iter().map(copy).collect())
    }

    fn patch(&self, ingress: Object<'a>, split: &Split, operations: &mut Operations) -> Result<(), String> {
        let mark = self.canary_mark(ingress).ok_or("it is not marked as a canary Ingress")?;
        let change = |(name, default, wanted): (&str, &str, u32)| {
            let (key, wanted) = (self.annotation_key(name), wanted.to_string());
            let written = mark.parent().find(&key).map_or(default.to_owned(), |value| value.to_string());
            (written != wanted).then_some((key, wanted))
        };
        let annotations =
            [("canary-weight", "0", split.canary()), ("canary-weight-total", "100", split.total().get())];
        let changes: Vec<_> = annotations.into_iter().filter_map(change).collect();
        if !changes.is_empty() {
            operations.guard(mark);
        }
        for (key, value) in changes {
            operations.annotate(ingress, &key, value);
        }
        Ok(())
    }

    fn canary_shares(&self, ingress: Object<'a>) -> Vec<CanaryShare> {
        Vec::from_iter(canary_share(ingress))
    }
}

/// What a canary Ingress takes from the stable one.
pub fn canary_share(ingress: Object) -> Option<CanaryShare> {
    let list =
        ingress.at("metadata.annotations").fields().find_map(|(key, at)| annotated_weights(key, at))?;
    Some(CanaryShare { place: ingress.to_string(), weight: annotated_number(list.at).ok()?, total: list.max })
}

/// The `canary-weight-total` beside a `canary-weight` annotation of ingress-nginx, whose prefix can
/// be changed.
pub fn total_beside<'a>(key: &str, weight: Node<'a>) -> Option<Option<Node<'a>>> {
    let prefix = key.strip_suffix("/canary-weight")?;
    let sibling = |name: &str| weight.parent().find(&format!("{prefix}/{name}"));
    (prefix == DEFAULT_PREFIX || sibling("canary").is_some()).then(|| sibling("canary-weight-total"))
}

/// The number in an annotation. One that is not quoted is a fault of the manifest, not of the weight.
pub fn annotated_number(annotation: Node) -> Result<i64, String> {
    annotation.to_string().parse().map_err(|_| annotation.to_value().to_string())
}

/// The weight in an annotation, if it is a `canary-weight`.
pub(super) fn annotated_weights<'a>(key: &str, at: Node<'a>) -> Option<WeightList<'a>> {
    let total = total_beside(key, at)?.and_then(|total| annotated_number(total).ok());
    Some(WeightList {
        at,
        weights: vec![Weight { at, value: annotated_number(at) }],
        max: total.unwrap_or_default().max(LEAST_TOTAL),
        if_out_of_range: "ingress-nginx will send the canary either all requests or none",
        if_all_zero: AllZero::Works,
    })
}
