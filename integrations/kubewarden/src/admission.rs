//! Kubewarden's request and settings, as the policy takes them.

use rollguard_policy::api::Setting;
use rollguard_policy::api::admission::{self as api, Verdict};
use rollguard_policy::{admission, validate};
use serde::Deserialize;
use serde_json::value::RawValue;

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

impl Settings {
    pub fn verify(&self) -> Result<(), String> {
        validate::references("{}", &self.for_policy(None)).map_err(|error| error.message)?;
        let rules = validate::rules();
        let is_known = |name: &&String| {
            rules.iter().any(|rule| rule.id == **name || rule.id.split('/').next() == Some(family(name)))
        };
        match self.ignore.iter().find(|name| !is_known(name)) {
            Some(unknown) => Err(format!("`{unknown}` is no rule or family; `rollguard rules` lists them")),
            None => Ok(()),
        }
    }

    fn for_policy(&self, namespace: Option<&str>) -> Vec<Setting> {
        let off = |name: &String| match family(name) {
            id if id.contains('/') => format!("{id}=off"),
            family => format!("{family}/*=off"),
        };
        let severity = self.ignore.iter().map(off).collect::<Vec<_>>().join(",");
        let values = [
            ("argo-version", self.argo_version.as_deref()),
            ("namespace", namespace),
            ("severity", Some(severity.as_str())),
        ];
        let setting =
            |(name, value): (&str, Option<&str>)| Some(Setting { name: name.into(), value: value?.into() });
        values.into_iter().filter_map(setting).collect()
    }
}

impl Request<'_> {
    pub fn judge(self, settings: &Settings) -> Result<Verdict, String> {
        let text = |object: &RawValue| object.get().to_owned();
        let request = api::Request {
            operation: self.operation.unwrap_or_default(),
            subresource: self.sub_resource.unwrap_or_default(),
            object: self.object.map(text),
            old_object: self.old_object.map(text),
            others: Vec::new(),
            scenes: Vec::new(),
            opinions: Vec::new(),
            settings: settings.for_policy(self.namespace.as_deref()),
        };
        admission::review(&request).map_err(|error| error.message)
    }
}

fn family(name: &str) -> &str {
    name.trim_end_matches("/*")
}
