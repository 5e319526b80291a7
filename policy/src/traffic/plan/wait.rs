//! The least time that a pause, an analysis or an experiment takes.

use std::collections::BTreeMap;

use super::Draft;
use crate::collect::Collect;
use crate::model::{Kind, Node, Object, duration};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wait {
    pub seconds: u64,
    /// It may take any time longer.
    pub open_ended: bool,
}

impl Wait {
    pub const OPEN_ENDED: Self = Self { seconds: 0, open_ended: true };

    pub fn seconds(seconds: u64) -> Self {
        Self { seconds, open_ended: false }
    }

    /// A known length, or else an open-ended wait.
    pub fn of(seconds: Option<i64>) -> Self {
        seconds.and_then(|seconds| seconds.try_into().ok()).map_or(Self::OPEN_ENDED, Self::seconds)
    }

    /// Two waits that run side by side.
    fn alongside(self, other: Self) -> Self {
        Self { seconds: self.seconds.max(other.seconds), open_ended: self.open_ended || other.open_ended }
    }
}

/// The time that each analysis template takes, by whether it is cluster-scoped and by name.
pub(super) struct Analyses<'a>(BTreeMap<(bool, &'a str), Wait>);

impl<'a> Analyses<'a> {
    pub fn given_with(draft: &Draft<'a>) -> Self {
        let entry = |template: &Object<'a>| {
            let cluster_scoped = template.is(Kind::CLUSTER_ANALYSIS_TEMPLATE);
            let beside = template.is(Kind::ANALYSIS_TEMPLATE)
                && template.namespace().may_be(draft.subject.namespace());
            let includes_others = !template.at("spec.templates").is_empty();
            let start = if includes_others { Wait::OPEN_ENDED } else { Wait::default() };
            let wait = template.at("spec.metrics").items().map(metric).fold(start, Wait::alongside);
            (cluster_scoped || beside).then_some(((cluster_scoped, template.name()), wait))
        };
        Self(draft.related.iter().filter_map(entry).into_map())
    }

    /// An analysis made of these references to templates.
    pub fn run(&self, references: impl Iterator<Item = Node<'a>>, draft: &mut Draft) -> Wait {
        let wait = |reference: Node<'a>| {
            let name = reference.get("templateName").str().unwrap_or_default();
            self.0.get(&(reference.get("clusterScope").is_true(), name)).copied().unwrap_or_else(|| {
                draft.note(format!(
                    "the analysis template `{name}` was not given, so its time is not counted"
                ));
                Wait::OPEN_ENDED
            })
        };
        references.map(wait).fold(Wait::default(), Wait::alongside)
    }

    /// An experiment ends with the analyses that it requires, or else with its duration.
    pub fn experiment(&self, experiment: Node<'a>, draft: &mut Draft) -> Wait {
        let analyses = experiment.get("analyses").items();
        let mut required =
            analyses.filter(|analysis| analysis.get("requiredForCompletion").is_true()).peekable();
        match required.peek() {
            Some(_) => self.run(required, draft),
            None => Wait::of(experiment.get("duration").str().and_then(duration::seconds)),
        }
    }
}

/// The first measurement follows the initial delay, and each of the others an interval.
fn metric(metric: Node) -> Wait {
    let seconds = |key| metric.get(key).text().map_or(Some(0), duration::seconds);
    let number = |key| metric.get(key).to_string().parse::<i64>().ok().filter(|number| *number > 0);
    let once = (!metric.get("interval").exists()).then_some(1);
    let measurements =
        [number("count").or(once), number("consecutiveSuccessLimit")].into_iter().flatten().min();
    let least = || seconds("interval")?.checked_mul(measurements? - 1)?.checked_add(seconds("initialDelay")?);
    // A Job runs for as long as it likes.
    let runs_job = metric.at("provider.job").exists();
    Wait::of(least()).alongside(if runs_job { Wait::OPEN_ENDED } else { Wait::default() })
}
