//! The places where an analysis is asked for.

use super::Experiment;
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Kind, Namespace, Node, Object};

/// The part that an analysis plays in a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A canary step, or a blue-green pre- or post-promotion analysis. The release waits for it.
    Gate,
    /// Runs beside the canary steps and is stopped when they end.
    Background,
    /// One of an experiment's `analyses`.
    Experiment,
}

/// A field that starts an AnalysisRun from templates.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub node: Node<'a>,
    pub role: Role,
}

impl<'a> Call<'a> {
    /// Every call in a Rollout or an Experiment.
    pub fn all(object: Object<'a>) -> Vec<Self> {
        let mut calls = Vec::new();
        let mut add = |node: Node<'a>, role| calls.extend(node.is_map().then_some(Self { node, role }));
        if let Some(canary) = Canary::of(object) {
            add(canary.0.get("analysis"), Role::Background);
            canary.steps_of("analysis").for_each(|step| add(step, Role::Gate));
        }
        if let Some(blue_green) = Rollout::of(object).and_then(Rollout::blue_green) {
            add(blue_green.get("prePromotionAnalysis"), Role::Gate);
            add(blue_green.get("postPromotionAnalysis"), Role::Gate);
        }
        calls.extend(Experiment::all(object).flat_map(Experiment::analyses));
        calls
    }

    /// The templates that it names itself.
    pub fn templates(self) -> impl Iterator<Item = TemplateRef<'a>> {
        let only = (self.role == Role::Experiment).then_some(TemplateRef(self.node));
        only.into_iter().chain(TemplateRef::listed_in(self.node))
    }

    pub fn args(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.node.get("args").items()
    }

    /// The map that holds its `dryRun` and `measurementRetention`. An experiment has one for all
    /// of its analyses.
    pub fn options(self) -> Node<'a> {
        if self.role == Role::Experiment { self.node.parent().parent() } else { self.node }
    }

    /// What becomes of a call from which no AnalysisRun can be made, to end a message.
    pub fn refusal(self) -> &'static str {
        match self.role {
            Role::Experiment => "so the experiment ends in an error",
            Role::Gate | Role::Background => crate::model::rollout::REJECTED,
        }
    }
}

/// A `templateName` with its `clusterScope`.
#[derive(Clone, Copy, Debug)]
pub struct TemplateRef<'a>(pub Node<'a>);

impl<'a> TemplateRef<'a> {
    /// The `templates` of a call, or of a template's `spec`.
    pub fn listed_in(holder: Node<'a>) -> impl Iterator<Item = Self> {
        holder.get("templates").items().map(Self)
    }

    /// Every reference that an object of any kind makes.
    pub fn all(object: Object<'a>) -> Vec<Self> {
        match object.kind() {
            Kind::ANALYSIS_TEMPLATE | Kind::CLUSTER_ANALYSIS_TEMPLATE => {
                Self::listed_in(object.spec()).collect()
            }
            Kind::ROLLOUT | Kind::EXPERIMENT => {
                Call::all(object).into_iter().flat_map(Call::templates).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn name(self) -> Node<'a> {
        self.0.get("templateName")
    }

    pub fn is_cluster_scoped(self) -> bool {
        self.0.get("clusterScope").is_true()
    }

    /// Where the template is looked for, on behalf of a caller in `namespace`.
    pub fn scope(self, namespace: Namespace<'a>) -> (Kind<'static>, Namespace<'a>) {
        scope(self.is_cluster_scoped(), namespace)
    }

    /// Where it would be looked for if `clusterScope` were the other way.
    pub fn other_scope(self, namespace: Namespace<'a>) -> (Kind<'static>, Namespace<'a>) {
        scope(!self.is_cluster_scoped(), namespace)
    }
}

fn scope(cluster: bool, namespace: Namespace) -> (Kind<'static>, Namespace) {
    if cluster {
        (Kind::CLUSTER_ANALYSIS_TEMPLATE, Namespace::ANY)
    } else {
        (Kind::ANALYSIS_TEMPLATE, namespace)
    }
}
