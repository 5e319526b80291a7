//! What a controller will make from a release, and no manifest shows.

use std::borrow::Cow;

use super::flagger::{self, FlaggerCanary, Provider};
use super::rollout::Rollout;
use super::selector::Labelled;
use super::{Kind, Node, Object};
use crate::routers::traefik;

pub const PRIMARY: &str = "-primary";

/// The labels of pods that are made from a template, with changes.
#[derive(Clone)]
pub struct PodLabels<'a> {
    template: Node<'a>,
    /// The last for a key counts. `None` removes the label.
    changes: Vec<(&'a str, Option<Cow<'a, str>>)>,
}

impl<'a> PodLabels<'a> {
    /// Of the copy that Flagger makes of `target`.
    pub fn of_primary(target: Object<'a>) -> Option<Self> {
        let (key, value) = flagger::selector_label(target)?;
        let changes = vec![(key, Some(format!("{}{PRIMARY}", value.text()?).into()))];
        Some(Self { template: target.at("spec.template.metadata.labels"), changes })
    }

    /// Of the new pods of a Rollout that has this pod template.
    pub fn before_promotion(rollout: Rollout<'a>, template: Node<'a>) -> Self {
        let unchanged = Self { template: template.at("metadata.labels"), changes: Vec::new() };
        unchanged.with(rollout.labels_of_new())
    }

    /// The controller deletes the labels of the old role, and does not restore the template's.
    pub fn after_promotion(rollout: Rollout<'a>, template: Node<'a>) -> Self {
        let changes = rollout.labels_of_new().fields().map(|(key, _)| (key, None)).collect();
        Self { template: template.at("metadata.labels"), changes }.with(rollout.labels_of_stable())
    }

    pub fn with(mut self, labels: Node<'a>) -> Self {
        self.changes.extend(labels.fields().map(|(key, value)| (key, value.str().map(Cow::from))));
        self
    }
}

impl Labelled for &PodLabels<'_> {
    fn label(&self, key: &str) -> Option<&str> {
        match self.changes.iter().rfind(|(changed, _)| *changed == key) {
            Some((_, value)) => value.as_deref(),
            None => self.template.label(key),
        }
    }
}

/// An object that Flagger writes. Its name is that in `field`, and then `suffix`.
#[derive(Clone, Copy)]
pub struct Generated<'a> {
    pub kind: Kind<'static>,
    pub field: Node<'a>,
    suffix: &'static str,
}

impl<'a> Generated<'a> {
    /// All that it makes for a Canary with that provider, apart from Services and copies of configuration.
    pub fn all(canary: FlaggerCanary<'a>, provider: Provider) -> Vec<Self> {
        let named = |kind, field, suffix| Self { kind, field, suffix };
        let apex = |kind, suffix| named(kind, canary.apex_name(), suffix);
        let mut all = match provider {
            Provider::Istio => vec![
                apex(Kind::VIRTUAL_SERVICE, ""),
                apex(Kind::DESTINATION_RULE, PRIMARY),
                apex(Kind::DESTINATION_RULE, "-canary"),
            ],
            Provider::GatewayApi => vec![apex(Kind::HTTP_ROUTE, "")],
            Provider::Smi => vec![apex(Kind::TRAFFIC_SPLIT, "")],
            Provider::Traefik => vec![apex(traefik::SERVICE, "")],
            Provider::Nginx | Provider::Skipper => {
                vec![named(Kind::INGRESS, canary.0.at("spec.ingressRef.name"), "-canary")]
            }
            _ => Vec::new(),
        };
        let copied = canary.workload().into_iter().chain(canary.autoscaler());
        all.extend(copied.map(|(kind, field)| named(kind, field, PRIMARY)));
        all
    }

    pub fn is(self, object: Object) -> bool {
        object.is(self.kind)
            && object.namespace().may_be(self.field.object().namespace())
            && object.name().strip_suffix(self.suffix).is_some_and(|stem| self.field.text() == Some(stem))
    }
}
