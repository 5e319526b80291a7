//! What was not judged.

/// How to include a chart, base or repository that lives elsewhere.
pub const MAP_OR_FETCH: &str = "map it to a folder under `[sources]` in rollguard.toml, or pass `--fetch`";
pub const MAP: &str = "map it to a folder under `[sources]` in rollguard.toml";
pub const PIPE: &str = "render it yourself and pipe the output to `rollguard check -`";

/// Something that the user may expect to be judged, and that was not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Skip {
    /// A file or a folder.
    pub path: String,
    /// What of it was left out, and why.
    pub reason: String,
    /// How to include it; empty if the user excluded it.
    pub help: String,
}

impl Skip {
    #[doc(hidden)]
    pub fn new(path: impl Into<String>, reason: impl Into<String>, help: &str) -> Self {
        Self { path: path.into(), reason: reason.into(), help: help.to_owned() }
    }

    pub(crate) fn excluded(path: String) -> Self {
        Self::new(path, "it is excluded", "")
    }

    /// Whether the user asked for it to be left out.
    pub fn is_excluded(&self) -> bool {
        self.help.is_empty()
    }
}

/// Why something cannot be rendered.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub reason: String,
    pub help: &'static str,
    /// Whether the deployer would fail too, although it has a network and a cluster.
    pub is_broken: bool,
}

impl Obstacle {
    pub fn broken(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), help: "fix it, or exclude it", is_broken: true }
    }

    pub fn out_of_reach(reason: impl Into<String>, help: &'static str) -> Self {
        Self { reason: reason.into(), help, is_broken: false }
    }
}
