//! Version numbers.

use std::fmt;

use crate::api::InvalidInput;

/// A minor release of Argo Rollouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArgoVersion(pub u32, pub u32);

impl ArgoVersion {
    /// Reads `1.9`, `v1.9.1` or `none`.
    pub fn parse(text: &str) -> Result<Option<Self>, InvalidInput> {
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
