//! Which findings deny a request.

use rollguard_policy::api::Setting;
use rollguard_policy::api::validate::{self as api, Finding, Severity};
use rollguard_policy::validate;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// Between them these stay within the 4096 characters of warnings that an API server passes on.
const MOST_LINES: usize = 16;
const WARNING_CHARACTERS: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    argo_version: Option<String>,
    /// Ids of rules, or of whole families.
    ignore: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    operation: Option<String>,
    sub_resource: Option<String>,
    namespace: Option<String>,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Default)]
pub struct Verdict {
    pub denials: Vec<String>,
    pub warnings: Vec<String>,
}

impl Settings {
    pub fn verify(&self) -> Result<(), String> {
        validate::references("{}", &self.for_policy(None)).map_err(|error| error.message)?;
        let rules = validate::rules();
        match self.ignore.iter().find(|name| !rules.iter().any(|rule| covers(name, &rule.id))) {
            Some(unknown) => Err(format!("`{unknown}` is no rule or family; `rollguard rules` lists them")),
            None => Ok(()),
        }
    }

    fn for_policy(&self, namespace: Option<&str>) -> Vec<Setting> {
        let values = [("argo-version", self.argo_version.as_deref()), ("namespace", namespace)];
        let setting =
            |(name, value): (&str, Option<&str>)| Some(Setting { name: name.into(), value: value?.into() });
        values.into_iter().filter_map(setting).collect()
    }
}

impl Request<'_> {
    pub fn judge(&self, settings: &Settings) -> Result<Verdict, String> {
        let is_exempt = matches!(self.operation.as_deref(), Some("DELETE" | "CONNECT"))
            || self.sub_resource.as_ref().is_some_and(|name| !name.is_empty());
        if is_exempt {
            return Ok(Verdict::default());
        }
        let object = self.object.ok_or("the request has no `object`")?;
        let may_be_denied = !is_being_deleted(object);
        let (mut denying, mut others): (Vec<_>, Vec<_>) =
            self.faults(object, settings)?.into_iter().partition(|found| may_be_denied && may_deny(found));

        if let Some(old) = self.old_object.filter(|_| !denying.is_empty()) {
            let mut before = self.faults(old, settings)?;
            before.retain(may_deny);
            // Paths shift, so only a rule that has more findings than before has a new one.
            denying.sort_by_key(|found| !before.iter().any(|old| old.message == found.message));
            others.extend(denying.extract_if(.., |found| {
                before
                    .iter()
                    .position(|old| old.rule == found.rule)
                    .map(|at| before.swap_remove(at))
                    .is_some()
            }));
        }
        let denial = |found: &Finding| format!("{}; help: {}", in_one_line(found), found.help);
        let warning = |found: &Finding| in_one_line(found).chars().take(WARNING_CHARACTERS).collect();
        Ok(Verdict {
            denials: denying.iter().take(MOST_LINES).map(denial).map(printable).collect(),
            warnings: others.iter().take(MOST_LINES).map(warning).map(printable).collect(),
        })
    }

    fn faults(&self, object: &RawValue, settings: &Settings) -> Result<Vec<Finding>, String> {
        let request = api::Request {
            subject: object.get().to_owned(),
            previous: None,
            related: Vec::new(),
            settings: settings.for_policy(self.namespace.as_deref()),
        };
        let mut found = validate::check(&request).map_err(|error| error.message)?;
        found.retain(|found| {
            found.severity != Severity::Note && !settings.ignore.iter().any(|name| covers(name, &found.rule))
        });
        Ok(found)
    }
}

fn covers(rule_or_family: &str, id: &str) -> bool {
    id == rule_or_family || id.split('/').next() == Some(rule_or_family.trim_end_matches("/*"))
}

fn may_deny(found: &Finding) -> bool {
    found.severity == Severity::Error && found.location.path.split('/').nth(1) != Some("status")
}

/// Taking off a finalizer is an update, and part of a delete.
fn is_being_deleted(object: &RawValue) -> bool {
    serde_json::from_str::<Value>(object.get())
        .is_ok_and(|object| !object["metadata"]["deletionTimestamp"].is_null())
}

fn in_one_line(found: &Finding) -> String {
    format!("{}: {} (at {})", found.rule, found.message, found.location.path)
}

fn printable(text: String) -> String {
    text.replace(char::is_control, " ")
}
