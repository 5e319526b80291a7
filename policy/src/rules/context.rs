//! What a rule can see, and how it reports.

use std::rc::Rc;

use super::istio::View;
use super::report::{Findings, Report};
use super::{Family, Rule, ignore, running, update};
use crate::api::validate::{Finding, Severity};
use crate::apply::prediction::Prediction;
use crate::model::rollout::{Canary, Rollout};
use crate::model::running::template_of;
use crate::model::{Document, Given, Kind, Namespace, Node, Object};
use crate::releases::{ArgoVersion, Behaviour};
use crate::routers::{self, InUse, Weighted};
use crate::schema::validator::Fault;
use crate::settings::{Accepted, Settings};

/// The objects of one `check` call and the findings so far.
pub(crate) struct Context<'a> {
    pub given: Given<'a>,
    routers: Rc<[InUse<'a>]>,
    /// The version of the subject that the cluster holds.
    pub previous: Option<Object<'a>>,
    /// Every object as it was before the change, which only `change.judge` knows.
    pub before: Option<&'a Given<'a>>,
    pub settings: &'a Settings<'a>,
    pub(super) shared: Shared<'a>,
    running: Option<&'static Rule>,
    findings: Findings,
}

/// What several rules need, worked out by the first that asks.
#[derive(Default)]
pub(super) struct Shared<'a> {
    pub prediction: Option<Rc<Prediction>>,
    pub faults: Option<Rc<Vec<Fault<'a>>>>,
    pub pod_faults: Option<Rc<Vec<Fault<'a>>>>,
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
        let given = Given::new(documents);
        Self {
            routers: Canary::of(given.subject()).map(routers::used_by).unwrap_or_default().into(),
            given,
            previous,
            before: None,
            settings,
            shared: Shared::default(),
            running: None,
            findings: Findings::default(),
        }
    }

    /// Runs every rule that judges the subject's kind.
    pub fn run(self) -> Vec<Finding> {
        self.run_counting().map(|(finding, _)| finding).collect()
    }

    /// As [`run`](Self::run). Each finding comes with the severities of the unlisted ones that it sums up.
    pub fn run_counting(self) -> impl Iterator<Item = (Finding, Vec<Severity>)> {
        self.run_families(super::FAMILIES)
    }

    /// Runs only the `update/` rules.
    pub fn run_update(self) -> Vec<Finding> {
        self.run_families(&[update::FAMILY]).map(|(finding, _)| finding).collect()
    }

    /// Runs only the `running/` rules, which then see all that was there `before`.
    pub fn run_against(mut self, before: &'a Given<'a>) -> Vec<Finding> {
        self.before = Some(before);
        self.run_families(&[running::FAMILY]).map(|(finding, _)| finding).collect()
    }

    #[inline(always)]
    fn run_families(mut self, families: &'static [Family]) -> impl Iterator<Item = (Finding, Vec<Severity>)> {
        let subject = self.subject();
        families.iter().for_each(|family| (family.run)(subject, &mut self));
        self.end_rule();
        let given = self.given;
        self.findings.into_list().filter(move |(finding, _)| {
            let at_fault = given.numbered(finding.location.object);
            !ignore::covers(subject, &finding.rule) && !ignore::covers(at_fault, &finding.rule)
        })
    }

    /// Whether `rule` is on and judges the subject's kind. If so, what is reported next is its finding.
    #[inline(never)]
    pub(super) fn start(&mut self, rule: &'static Rule) -> bool {
        self.end_rule();
        self.running = Some(rule);
        (rule.subjects.is_empty() || rule.subjects.iter().any(|kind| kind.is(self.given.subject_kind())))
            && (rule.severity == Severity::Error || self.settings.enabled.allows(rule.id))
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

    /// Whether an earlier rule has found an error in that field. For a map, one in a field of its own counts too.
    pub fn has_error_at(&self, field: Node) -> bool {
        self.findings.has_error_at(field)
    }

    pub fn subject(&self) -> Object<'a> {
        self.given.subject()
    }

    /// The object of that kind and name, if it was given.
    pub fn find(&self, kind: Kind, namespace: Namespace, name: &str) -> Option<Object<'a>> {
        self.given.find(kind, namespace, name)
    }

    /// The object that `field` names, in the namespace of the object that holds the field.
    pub fn named_by(&self, kind: Kind, field: Node) -> Option<Object<'a>> {
        self.given.named_by(kind, field)
    }

    /// Every related object of a kind, whichever reference brought it.
    pub fn related(&self, kind: Kind) -> Vec<Object<'a>> {
        self.given.related(kind)
    }

    /// The routers that the subject uses; none unless it is a Rollout.
    pub fn routers(&self) -> Rc<[InUse<'a>]> {
        self.routers.clone()
    }

    /// A Rollout's pod template: its own, or that of its `workloadRef` if that was given.
    pub fn pod_template(&self, rollout: Rollout<'a>) -> Option<Node<'a>> {
        template_of(rollout.0, &self.given)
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

    /// Whether nothing names the release in use, and one newer than the default has what came in
    /// `since`. A fault of the default alone is then a note.
    pub fn may_be_as_new_as(&self, since: ArgoVersion) -> bool {
        !self.settings.knows_argo && since > ArgoVersion::DEFAULT
    }

    /// Whether an API server has taken the subject as it is, which shows that its CRD has every field.
    pub fn is_accepted(&self) -> bool {
        match self.settings.accepted {
            Accepted::IfLive => self.subject().is_live(),
            Accepted::Always => true,
            Accepted::Never => false,
        }
    }

    /// Whether Argo Rollouts is the controller, and a field that the schema lacks is one that its CRD lacks.
    pub fn knows_every_field(&self) -> bool {
        self.settings.argo.is_some_and(|release| release <= ArgoVersion::NEWEST) && !self.is_accepted()
    }
}
