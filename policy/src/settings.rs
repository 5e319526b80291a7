//! The options that calls accept.

use crate::api::{InvalidInput, Setting};
use crate::releases::ArgoVersion;

/// The parsed `list<setting>` of a call.
#[derive(Debug)]
pub(crate) struct Settings<'a> {
    /// `None` when a controller other than Argo Rollouts carries out Rollouts.
    pub argo: Option<ArgoVersion>,
    pub namespace: Option<&'a str>,
    pub source_path: Option<&'a str>,
    pub field_manager: Option<&'a str>,
    /// Comma-separated ids of other policies' rules.
    pub other_rules: &'a str,
}

impl<'a> Settings<'a> {
    pub fn parse(settings: &'a [Setting]) -> Result<Self, InvalidInput> {
        let get = |name| value_of(settings, name);
        Ok(Self {
            argo: get("argo-version").map_or(Ok(Some(ArgoVersion::NEWEST)), ArgoVersion::parse)?,
            namespace: get("namespace"),
            source_path: get("source-path"),
            field_manager: get("field-manager"),
            other_rules: get("other-rules").unwrap_or_default(),
        })
    }
}

/// The last value given for a setting, unless it is empty.
pub(crate) fn value_of<'a>(settings: &'a [Setting], name: &str) -> Option<&'a str> {
    let setting = settings.iter().rfind(|setting| setting.name == name)?;
    Some(setting.value.as_str()).filter(|value| !value.is_empty())
}
