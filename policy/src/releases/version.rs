//! Version numbers.

use std::fmt;

use super::chart;
use crate::api::InvalidInput;

/// A release of Argo Rollouts: major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArgoVersion(pub u32, pub u32, pub u32);

/// The patch of a version that names none. A minor release counts as its newest patch.
pub(super) const NEWEST_PATCH: u32 = u32::MAX;

impl ArgoVersion {
    /// The first release that starts with these two or three numbers.
    pub const fn first(numbers: &[u32]) -> Self {
        Self(numbers[0], numbers[1], if numbers.len() > 2 { numbers[2] } else { 0 })
    }

    /// Reads `1.9`, `v1.9.1`, a Helm chart's `chart-2.40.8`, or `none`.
    pub fn parse(text: &str) -> Result<Option<Self>, InvalidInput> {
        if text == "none" {
            return Ok(None);
        }
        let release = match chart::named_by(text) {
            Some(chart) => chart::release_of(chart),
            None => Self::of_release(text),
        };
        release.map(Some).map_err(InvalidInput::new)
    }

    fn of_release(text: &str) -> Result<Self, String> {
        let newest = Self::NEWEST;
        match numbers(text) {
            Some([major, minor, patch]) if major <= newest.0 => Ok(Self(major, minor, patch)),
            Some(_) => Err(match chart::release_of(text) {
                Ok(release) => format!(
                    "Argo Rollouts has no release {text}, but its Helm chart does: write `chart-{}`, which \
                     installs {}",
                    text.trim_start_matches('v'),
                    release.in_full()
                ),
                Err(_) => format!(
                    "Argo Rollouts has no release {text}; if that is the Helm chart's version, give the \
                     chart's `appVersion`, like `{newest}`"
                ),
            }),
            None => Err(format!(
                "`{text}` is not an Argo Rollouts version: give one like `{newest}`, a Helm chart's like \
                 `chart-2.34.3`, or `none`"
            )),
        }
    }

    /// With its patch, even a 0, so that [`parse`](Self::parse) reads it back.
    pub fn in_full(self) -> String {
        if self.2 == 0 { format!("{self}.0") } else { self.to_string() }
    }
}

/// The numbers of `v1.9`, `1.9.x` or `1.9.0-rc1`.
pub(crate) fn numbers(text: &str) -> Option<[u32; 3]> {
    let mut parts = text.strip_prefix('v').unwrap_or(text).split('.');
    let (major, minor) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let patch =
        parts.next().and_then(|patch| patch.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    Some([major, minor, patch.unwrap_or(NEWEST_PATCH)])
}

impl fmt::Display for ArgoVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self(major, minor, 0 | NEWEST_PATCH) => write!(f, "{major}.{minor}"),
            Self(major, minor, patch) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<ArgoVersion> {
        ArgoVersion::parse(text).unwrap()
    }

    fn refusal(text: &str) -> String {
        ArgoVersion::parse(text).unwrap_err().message
    }

    #[test]
    fn versions_compare_by_number() {
        assert_eq!(parse("v1.9.1"), Some(ArgoVersion(1, 9, 1)));
        assert_eq!(parse("v1.10.0-rc1"), Some(ArgoVersion(1, 10, 0)));
        assert!(parse("1.10") > parse("1.9") && parse("1.9") > parse("1.9.12"));
        assert_eq!(parse("none"), None);
        for text in ["latest", "1", "", "1.99999999999"] {
            assert!(refusal(text).contains("is not an Argo Rollouts version"), "{text}");
        }
    }

    #[test]
    fn a_version_in_full_reads_back() {
        for text in ["1.8", "1.8.0", "1.8.3"] {
            assert_eq!(parse(text).unwrap().in_full(), text);
        }
    }

    #[test]
    fn a_charts_version_is_never_taken_for_a_release() {
        assert_eq!(parse("chart-2.37.3"), Some(ArgoVersion(1, 7, 1)));
        assert_eq!(parse("argo-rollouts-2.21.0"), Some(ArgoVersion(1, 3, 0)));
        assert!(refusal("v2.37.3").ends_with("write `chart-2.37.3`, which installs 1.7.1"));
        assert!(refusal("3.0").contains("no release 3.0"));
    }
}
