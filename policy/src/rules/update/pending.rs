//! The update that is about to be sent: what it changes, and how to report its refusal.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::JOB;
use crate::api::validate::Severity;
use crate::apply::changes::{self, Difference};
use crate::apply::delivery::Delivery;
use crate::apply::field_set::{counterparts, item_steps};
use crate::apply::json::{Edit, unescape_key};
use crate::apply::place::Place;
use crate::apply::prediction::Prediction;
use crate::apply::{Sender, is_secret};
use crate::model::deployer::Tool;
use crate::model::quantity::Quantity;
use crate::model::{Kind, Node, Object};
use crate::rules::Context;
use crate::rules::report::Report;
use crate::schema::{Expected, KindSchema, ListType};

/// A longer value is not quoted in a label.
const LONGEST_QUOTED: usize = 60;
/// More places than this do not help a reader.
const MOST_RELATED: usize = 4;
/// A walk ends after this many findings, since to locate each takes a search of the manifest.
pub(super) const MOST_FINDINGS: usize = 100;

/// To delete one of these stops pods, changes an address or loses data.
const COSTLY_TO_RECREATE: &[Kind] = &[
    Kind::CRD,
    Kind::DAEMON_SET,
    Kind::DEPLOYMENT,
    Kind::REPLICA_SET,
    Kind::ROLLOUT,
    Kind::SERVICE,
    Kind::STATEFUL_SET,
    Kind::VOLUME_CLAIM,
    Kind::new("", "PersistentVolume"),
];

/// An apply of the subject to its live version.
pub(super) struct Update<'a> {
    pub subject: Object<'a>,
    pub live: Object<'a>,
    pub prediction: Rc<Prediction>,
    schema: KindSchema<'a>,
    /// The tool that deletes the object if the update is refused.
    recreated_by: Option<Tool>,
    located: Cell<usize>,
}

/// Looks at a value, the value that corresponds to it in another version (or `null`), and their
/// place. Returns whether to look inside.
pub(super) type Visit<'v> = dyn FnMut(&Value, &Value, &Place) -> bool + 'v;

impl<'a> Update<'a> {
    /// `None` if no update is sent, or if nothing hangs on whether the server finds it valid.
    pub fn of(subject: Object<'a>, cx: &mut Context<'a>) -> Option<Self> {
        let update = Self::even_if_forced(subject, cx)?;
        match update.prediction.delivery {
            Delivery::Forced { tool, with_all_others } => (with_all_others
                && COSTLY_TO_RECREATE.contains(&subject.kind()))
            .then_some(Self { recreated_by: Some(tool), ..update }),
            _ => Some(update),
        }
    }

    /// For a fault that fails the apply before validation, so that force does not help. `None` if no update
    /// is sent, or the two versions cannot be compared.
    pub fn even_if_forced(subject: Object<'a>, cx: &mut Context<'a>) -> Option<Self> {
        let live = cx.previous.filter(|live| Self::can_compare(subject, *live))?;
        let schema = KindSchema::of(subject, live, &cx.related(Kind::CRD));
        if cx.shared.prediction.is_none() {
            let sender = Sender { manager: cx.settings.field_manager, deployer: cx.deployer_of(subject) };
            cx.shared.prediction = Some(Rc::new(Prediction::new(subject, live, &schema, sender)));
        }
        let prediction = cx.shared.prediction.clone()?;
        let is_sent = !matches!(prediction.delivery, Delivery::Recreated(_) | Delivery::Skipped(_));
        is_sent.then_some(Self {
            subject,
            live,
            prediction,
            schema,
            recreated_by: None,
            located: Cell::new(0),
        })
    }

    pub fn can_compare(subject: Object, live: Object) -> bool {
        !live.is_too_deep_to_copy() && !subject.is_too_deep_to_copy()
    }

    /// The live value at `pointer`, or `null`.
    pub fn old(&self, pointer: &str) -> &Value {
        self.prediction.old.at(pointer)
    }

    /// The value at `pointer` after the apply, or `null`.
    pub fn next(&self, pointer: &str) -> &Value {
        self.prediction.new.at(pointer)
    }

    /// The place at `pointer`, which passes through maps only.
    pub fn place(&self, pointer: &str) -> Place<'_> {
        let root = Place::root(self.schema.root(), &self.prediction.managers.others);
        let keys = pointer.split('/').skip(1).map(unescape_key);
        keys.fold(root, |place, key| place.field(self.next(&place.pointer), &key))
    }

    /// Reports any change to the field at `pointer`.
    pub fn forbid_change(&self, cx: &mut Context<'a>, pointer: &str, help: &str) {
        let problem = format!("`{}` cannot change", self.place(pointer).name);
        self.forbid_other_changes(cx, pointer, &|_| {}, &problem, help);
    }

    /// Reports any change to the field at `pointer`, but for the parts that `blank` takes out of it.
    pub fn forbid_other_changes(
        &self,
        cx: &mut Context<'a>,
        pointer: &str,
        blank: &dyn Fn(&mut Value),
        problem: &str,
        help: &str,
    ) {
        if self.old(pointer) == self.next(pointer) {
            return;
        }
        let [old, new] = [self.old(pointer), self.next(pointer)].map(|value| {
            let mut value = value.clone();
            blank(&mut value);
            Some(value).filter(|value| !value.is_null())
        });
        let differences = changes::between(old.as_ref(), new.as_ref(), self.place(pointer));
        let mut differences = differences.iter().filter(|difference| !is_same_amount(difference));
        let Some(first) = differences.next() else { return };
        let report = self.refuse(cx, self.locate_difference(first), problem, help).label(self.label(first));
        differences
            .take(MOST_RELATED)
            .fold(report, |report, other| report.related(self.locate_difference(other), self.label(other)));
    }

    /// Reports `{}` in a fixed field that has no value, where the server tells the two apart.
    pub fn forbid_empty_map(&self, cx: &mut Context<'a>, pointer: &str) {
        let is_sent_empty = self.prediction.manifest.at(pointer).as_object().is_some_and(Map::is_empty);
        if is_sent_empty && self.old(pointer).is_null() && self.next(pointer).is_null() {
            let problem = format!(
                "`{}` cannot change, and here `{{}}` differs from no value",
                self.place(pointer).name
            );
            let field = self.locate(pointer);
            self.refuse(cx, field, &problem, "leave the field out").fix_by_removing(field);
        }
    }

    /// Reports that the update will be refused for `problem`.
    pub fn refuse<'c>(&self, cx: &'c mut Context<'a>, at: Node, problem: &str, help: &str) -> Report<'c> {
        let subject = self.subject;
        if let Some(tool) = self.recreated_by {
            let message = format!("{problem}, so {tool} will delete and recreate {subject}");
            let help = "to avoid that, turn `force` off in the Kustomization; annotate only the objects that \
                 need it with `kustomize.toolkit.fluxcd.io/force: enabled`";
            return cx.report(at, message, help).severity(Severity::Warning);
        }
        let help = match self.prediction.delivery {
            Delivery::OverOldHook(Tool::ArgoCd) => "add `BeforeHookCreation` to the hook's delete policy",
            // Helm deletes no CRD, whatever its policy.
            Delivery::OverOldHook(_) if !subject.is(Kind::CRD) => {
                "add `before-hook-creation` to the hook's delete policy"
            }
            Delivery::Replaced if subject.is(JOB) => {
                "add `Force=true` to its `argocd.argoproj.io/sync-options` annotation"
            }
            _ => help,
        };
        let report =
            cx.report(at, format!("{problem}, so the API server will refuse to update {subject}"), help);
        if self.prediction.delivery == Delivery::Replaced {
            return report.related(
                subject.at("metadata.name"),
                "`Replace=true` removes all that the manifest leaves out",
            );
        }
        report
    }

    /// The manifest's field for `pointer` into the new object, or the nearest that it has.
    pub fn locate(&self, pointer: &str) -> Node<'a> {
        self.located.update(|count| count + 1);
        let (mut node, mut value, mut schema) =
            (self.subject.root(), &self.prediction.new, self.schema.root());
        for key in pointer.split('/').skip(1).map(unescape_key) {
            let inner = match key.parse::<usize>().ok().filter(|_| node.is_list()) {
                None => {
                    (value, schema) = (&value[&key], schema.field(&key));
                    node.find(&key).or_else(|| node.find("stringData").filter(|_| key == "data"))
                }
                Some(index) => {
                    let steps = item_steps(node.to_value().items(), schema);
                    let wanted = item_steps(std::slice::from_ref(&value[index]), schema);
                    let by_key = steps.iter().position(|step| wanted.contains(step));
                    let position = if schema.list_type() == ListType::Atomic { Some(index) } else { by_key };
                    (value, schema) = (&value[index], schema.item());
                    position.and_then(|position| node.items().nth(position))
                }
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        node
    }

    /// The same for a `pointer` with the indexes of the manifest itself.
    pub fn locate_as_written(&self, pointer: &str) -> Node<'a> {
        self.located.update(|count| count + 1);
        pointer.split('/').skip(1).map(unescape_key).fold(self.subject.root(), |node, key| {
            node.find(&key).or_else(|| node.items().nth(key.parse().ok()?)).unwrap_or(node)
        })
    }

    /// Visits `value`, which is a whole version of the object, and everything in it, beside `other`.
    pub fn walk(&self, value: &Value, other: &Value, visit: &mut Visit) {
        walk(value, other, &self.place(""), &mut |value, other, place| {
            self.located.get() < MOST_FINDINGS && visit(value, other, place)
        });
    }

    fn locate_difference(&self, difference: &Difference) -> Node<'a> {
        let pointer = difference.place.pointer.as_str();
        let parent = pointer.rsplit_once('/').map_or("", |(parent, _)| parent);
        self.locate(if difference.new.is_some() { pointer } else { parent })
    }

    fn label(&self, Difference { place, old, new }: &Difference) -> String {
        let name = &place.name;
        let quoted = old.map(Value::to_string).filter(|json| json.len() <= LONGEST_QUOTED);
        match (old, new, quoted) {
            (None, ..) => format!("adds `{name}`"),
            (_, None, _) => format!("removes `{name}`"),
            (.., Some(json)) if !is_secret(self.subject, &place.pointer) => format!("`{name}` was {json}"),
            _ => format!("changes `{name}`"),
        }
    }
}

fn is_same_amount(difference: &Difference) -> bool {
    let amount = |value: Option<&Value>| Some(Quantity::from_json(value?)?.nanos());
    difference.place.schema.expected() == Expected::Quantity
        && amount(difference.old).is_some_and(|old| amount(difference.new) == Some(old))
}

fn walk(value: &Value, other: &Value, place: &Place, visit: &mut Visit) {
    if !visit(value, other, place) {
        return;
    }
    match value {
        Value::Object(map) => {
            for (key, field) in map {
                walk(field, &other[key], &place.field(value, key), visit);
            }
        }
        Value::Array(items) => {
            let is_atomic = place.schema.list_type() == ListType::Atomic;
            let by_key = counterparts(items, other.items(), place.schema);
            for (index, step) in item_steps(items, place.schema).iter().enumerate() {
                let counterpart =
                    if is_atomic { &other[index] } else { by_key[index].unwrap_or(&Value::Null) };
                walk(&items[index], counterpart, &place.item(value, index, step), visit);
            }
        }
        _ => {}
    }
}
