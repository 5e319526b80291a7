//! The options that calls accept.

use std::fmt;

use crate::api::{InvalidInput, Setting};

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

/// A minor release of Argo Rollouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArgoVersion(pub u32, pub u32);

impl ArgoVersion {
    /// The newest release whose behaviour is known, and the default.
    pub const NEWEST: Self = Self(1, 9);

    /// Reads `1.9`, `v1.9.1` or `none`.
    fn parse(text: &str) -> Result<Option<Self>, InvalidInput> {
        if text == "none" {
            return Ok(None);
        }
        let mut parts = text.strip_prefix('v').unwrap_or(text).split('.').map(str::parse);
        match (parts.next(), parts.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Some(Self(major, minor))),
            _ => Err(InvalidInput::new(format!(
                "`{text}` is not an Argo Rollouts version: give one like `{}`, or `none`",
                Self::NEWEST
            ))),
        }
    }
}

impl fmt::Display for ArgoVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number() {
        let parse = |text| ArgoVersion::parse(text).unwrap();
        assert_eq!(parse("v1.9.1"), Some(ArgoVersion(1, 9)));
        assert!(parse("1.10") > parse("1.9"));
        assert_eq!(parse("none"), None);
        assert!(ArgoVersion::parse("latest").is_err());
        assert!(ArgoVersion::parse("1").is_err());
    }
}
