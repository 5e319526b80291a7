//! One metric of an analysis.

use std::borrow::Cow;

use super::Arguments;
use crate::model::{Node, duration};

/// The providers that fetch numbers over time and leave the verdict to the metric's conditions.
const QUERY_PROVIDERS: [&str; 8] =
    ["prometheus", "datadog", "newRelic", "wavefront", "cloudWatch", "graphite", "influxdb", "skywalking"];

/// A metric as the controller reads it once the arguments are filled in.
///
/// A method returns `None` when the answer rests on an argument that is not known.
#[derive(Clone, Copy, Debug)]
pub struct Metric<'a, 'r> {
    pub node: Node<'a>,
    pub arguments: &'r Arguments<'a>,
}

/// How many measurements a metric takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(i64),
    Endless,
}

impl<'a> Metric<'a, '_> {
    pub fn name(self) -> &'a str {
        self.node.get("name").str().unwrap_or_default()
    }

    /// The string at a dotted path; empty if it is missing.
    pub fn text(self, path: &'a str) -> Option<Cow<'a, str>> {
        match self.node.at(path).present() {
            Some(field) => self.arguments.fill(field.rendered()?),
            None => Some("".into()),
        }
    }

    /// A count or limit. One that is missing, or is a string but no number, reads as 0.
    pub fn number(self, key: &'a str) -> Option<i64> {
        match self.node.get(key).int() {
            Some(number) => i32::try_from(number).ok().map(i64::from),
            None => Some(self.text(key)?.parse::<i32>().map_or(0, i64::from)),
        }
    }

    /// A duration; 0 if it is missing, and `None` if it is not valid.
    pub fn seconds(self, key: &'a str) -> Option<i64> {
        let text = self.text(key)?;
        if text.is_empty() { Some(0) } else { duration::seconds(&text) }
    }

    pub fn repeats(self) -> bool {
        let interval = self.node.get("interval");
        interval.exists() && interval.str() != Some("")
    }

    pub fn count(self) -> Option<Count> {
        Some(match self.number("count")? {
            0 if self.repeats() => Count::Endless,
            count => Count::Exactly(count.max(1)),
        })
    }

    /// The least time from the start of the run to measurement number `nth`, counted from 1.
    pub fn seconds_until(self, nth: i64) -> Option<i64> {
        Some(self.seconds("interval")?.saturating_mul(nth - 1).saturating_add(self.seconds("initialDelay")?))
    }

    /// The least time in which it can fail, or `None` too if `failureLimit` is switched off.
    pub fn seconds_until_failure(self) -> Option<i64> {
        self.seconds_until(self.number("failureLimit").filter(|limit| *limit >= 0)? + 1)
    }

    /// The settings of one provider, such as `prometheus`.
    pub fn provider(self, name: &'a str) -> Option<Node<'a>> {
        self.node.get("provider").get(name).present()
    }

    /// Whether its provider is a monitoring system, rather than a check with a verdict of its own.
    pub fn is_query(self) -> bool {
        QUERY_PROVIDERS.iter().any(|name| self.provider(name).is_some())
    }

    /// Whether `successCondition` and `failureCondition` are read. Jobs and Kayenta ignore them,
    /// and a plugin may.
    pub fn uses_conditions(self) -> bool {
        self.is_query() || self.provider("web").is_some()
    }
}
