//! What a rule can see, and how it reports.

use std::rc::Rc;

use super::istio::View;
use super::report::{Findings, Report};
use super::routing::look_up::Weighted;
use super::{Rule, ignore};
use crate::api::validate::Finding;
use crate::apply::prediction::Prediction;
use crate::model::rollout::Rollout;
use crate::model::{Document, Kind, Namespace, Node, Object};
use crate::releases::{ArgoVersion, Behaviour};
use crate::schema::argo::Shape;
use crate::settings::Settings;

/// The objects of one `check` call and the findings so far.
pub(crate) struct Context<'a> {
    /// The subject, then the related objects.
    objects: Vec<(Kind<'a>, Object<'a>)>,
    /// Each name with its place in `objects`, sorted.
    by_name: Vec<(&'a str, usize)>,
    /// The version of the subject that the cluster holds.
    pub previous: Option<Object<'a>>,
    pub settings: &'a Settings<'a>,
    pub(super) shared: Shared<'a>,
    running: Option<&'static Rule>,
    findings: Findings,
}

/// What several rules need, worked out by the first that asks.
#[derive(Default)]
pub(super) struct Shared<'a> {
    pub prediction: Option<Rc<Prediction>>,
    pub shapes: Option<Rc<Vec<(Node<'a>, Shape)>>>,
    pub weighted: Option<Rc<Vec<Weighted<'a>>>>,
    pub istio: Option<Rc<View<'a>>>,
}

impl<'a> Context<'a> {
    /// The first of `documents` is the subject.
    pub fn new(
        documents: &'a [Document<'a>],
        previous: Option<Object<'a>>,
        settings: &'a Settings<'a>,
    ) -> Self {
        let objects = documents.iter().map(Document::object);
        let mut by_name: Vec<_> = objects.clone().map(Object::name).zip(0..).collect();
        by_name.sort_unstable();
        Self {
            by_name,
            objects: objects.map(|object| (object.kind(), object)).collect(),
            previous,
            settings,
            shared: Shared::default(),
            running: None,
            findings: Findings::default(),
        }
    }

    /// Runs every rule that judges the subject's kind.
    pub fn run(mut self) -> Vec<Finding> {
        let subject = self.subject();
        super::FAMILIES.iter().for_each(|family| (family.run)(subject, &mut self));
        self.end_rule();
        let (objects, mut findings) = (self.objects, self.findings.into_list());
        findings.retain(|finding| {
            let (_, at_fault) = objects[finding.location.object as usize];
            !ignore::covers(subject, &finding.rule) && !ignore::covers(at_fault, &finding.rule)
        });
        findings
    }

    /// Whether `rule` judges the subject's kind. If so, what is reported next is its finding.
    #[inline(never)]
    pub(super) fn start(&mut self, rule: &'static Rule) -> bool {
        self.end_rule();
        self.running = Some(rule);
        rule.subjects.is_empty() || rule.subjects.iter().any(|kind| kind.is(self.objects[0].0))
    }

    fn end_rule(&mut self) {
        if let Some(rule) = self.running {
            self.findings.end_rule(rule);
        }
    }

    /// Reports a fault at a field of any of the objects. `message` says what is wrong and what will
    /// happen; `help` says what to do.
    pub fn report(&mut self, at: Node, message: impl Into<String>, help: impl Into<String>) -> Report<'_> {
        self.add(at, message.into(), help.into())
    }

    #[inline(never)]
    fn add(&mut self, at: Node, message: String, help: String) -> Report<'_> {
        self.findings.add(self.running.expect("only `run` hands out the context"), at, message, help)
    }

    pub fn subject(&self) -> Object<'a> {
        self.objects[0].1
    }

    /// The object of that kind and name, if it was given.
    pub fn find(&self, kind: Kind, namespace: Namespace, name: &str) -> Option<Object<'a>> {
        let from_first = &self.by_name[self.by_name.partition_point(|(given, _)| *given < name)..];
        let named =
            from_first.iter().take_while(|(given, _)| *given == name).map(|(_, at)| self.objects[*at]);
        named
            .filter(|(given, object)| given.is(kind) && object.namespace().may_be(namespace))
            .map(|(_, object)| object)
            .min_by_key(|object| object.namespace().0 != namespace.0)
    }

    /// The object that `field` names, in the namespace of the object that holds the field.
    pub fn named_by(&self, kind: Kind, field: Node) -> Option<Object<'a>> {
        self.find(kind, field.object().namespace(), field.text()?)
    }

    /// Every related object of a kind, whichever reference brought it.
    pub fn related(&self, kind: Kind) -> Vec<Object<'a>> {
        let of_kind = self.objects[1..].iter().filter(|(given, _)| given.is(kind));
        of_kind.map(|(_, object)| *object).collect()
    }

    /// A Rollout's pod template: its own, or that of its `workloadRef` if that was given.
    pub fn pod_template(&self, rollout: Rollout<'a>) -> Option<Node<'a>> {
        match rollout.workload_ref() {
            Some((Kind::POD_TEMPLATE, name)) => self.named_by(Kind::POD_TEMPLATE, name)?.at("template"),
            Some((kind, name)) => self.named_by(kind, name)?.at("spec.template"),
            None => rollout.0.at("spec.template"),
        }
        .present()
    }

    /// Whether Argo Rollouts is the controller, at a release that behaves so.
    pub fn argo_has(&self, behaviour: Behaviour) -> bool {
        self.settings.argo.is_some_and(|release| behaviour.is_in(release))
    }

    /// Whether Argo Rollouts is the controller, at a release that does not behave so. Under another
    /// controller both this and [`Self::argo_has`] are false.
    pub fn argo_lacks(&self, behaviour: Behaviour) -> bool {
        self.settings.argo.is_some_and(|release| !behaviour.is_in(release))
    }

    /// Whether Argo Rollouts is the controller, at a release with no field that the schema lacks.
    pub fn knows_every_field(&self) -> bool {
        self.settings.argo.is_some_and(|release| release <= ArgoVersion::NEWEST)
    }
}
