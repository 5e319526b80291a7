//! Says for which controllers releases were judged.

use serde::Serialize;

use super::{JsonObject, describe};
use crate::controllers::{ARGO_ROLLOUTS, InUse, Source};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JsonController<'a> {
    name: &'a str,
    version: Option<&'a str>,
    source: Source,
    object: Option<JsonObject<'a>>,
    installed_version: Option<&'a str>,
    plugins: Option<&'a [String]>,
    caveat: Option<&'a str>,
}

impl<'a> From<&'a InUse> for JsonController<'a> {
    fn from(used: &'a InUse) -> Self {
        Self {
            name: used.name,
            version: used.version.as_deref(),
            source: used.source,
            object: used.object.as_ref().map(JsonObject::from),
            installed_version: used.installed_version.as_deref(),
            plugins: used.plugins.as_deref(),
            caveat: used.caveat.as_deref(),
        }
    }
}

/// Such as "Argo Rollouts 1.7.1, from Deployment argo-rollouts/argo-rollouts. No plugins."
pub fn controller_in_words(used: &InUse) -> String {
    let InUse { name, version, chart, plugins, caveat, .. } = used;
    let version = version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let chart = chart.as_ref().map(|chart| format!(" (chart {chart})")).unwrap_or_default();
    let plugins = match plugins.as_deref() {
        None if *name == ARGO_ROLLOUTS.0 && used.object.is_some() => " Its plugins are not known.".to_owned(),
        None => String::new(),
        Some([]) => " No plugins.".to_owned(),
        Some(names) => format!(" Plugins: {}.", names.join(", ")),
    };
    let caveat = caveat.as_ref().map(|caveat| format!(" {caveat}.")).unwrap_or_default();
    format!("{name}{version}{chart}{}.{plugins}{caveat}", origin(used))
}

fn origin(used: &InUse) -> String {
    let object = used.object.as_ref().map(describe);
    let unknown = || match &object {
        Some(object) => format!("{object} does not say which version runs"),
        None if used.is_hidden => "its Deployment was not found where this account may look".to_owned(),
        None => "its Deployment was not found".to_owned(),
    };
    let other = object.as_ref().zip(used.installed_version.as_ref());
    let other = other.map(|(object, version)| format!("; {object} runs {version}")).unwrap_or_default();
    match used.source {
        Source::Cluster => format!(", from {}", object.clone().unwrap_or_default()),
        Source::Flag => format!(", as given{other}"),
        Source::Config => ", from the config".to_owned(),
        Source::Default if used.version.is_some() => format!(", the default, since {}", unknown()),
        Source::Default => format!(": {}", unknown()),
    }
}
