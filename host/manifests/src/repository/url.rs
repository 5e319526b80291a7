//! Addresses of repositories, charts and bases.

use std::fmt;
use std::fs::read_to_string;
use std::path::Path;

/// A host and a path, without what differs between two spellings of one address. It has no
/// credentials, and so may be shown.
#[derive(Clone, Debug)]
pub struct Url(String);

impl Url {
    pub fn new(written: &str) -> Self {
        let address = written.trim().split(['?', '#']).next().unwrap_or_default();
        let address = address.split_once("://").map_or(address, |(_, rest)| rest);
        let host_end = address.find('/').unwrap_or(address.len());
        let address = address[..host_end].rfind('@').map_or(address, |at| &address[at + 1..]);
        let parts = address.split(['/', ':']).map(|part| part.strip_suffix(".git").unwrap_or(part));
        Self(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"))
    }

    /// What follows `start`, if this begins with it.
    pub fn after(&self, start: &Self) -> Option<&str> {
        let (head, rest) = self.0.split_at_checked(start.0.len())?;
        let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        head.eq_ignore_ascii_case(&start.0).then_some(rest)
    }

    /// The last part.
    pub fn name(&self) -> String {
        self.0.rsplit('/').next().unwrap_or_default().to_lowercase()
    }
}

impl PartialEq for Url {
    fn eq(&self, other: &Self) -> bool {
        self.after(other) == Some("")
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The remotes of the checkout at `top`. They are read from its config, so that git need not be installed.
pub fn remotes_of(top: &Path) -> Vec<Url> {
    // In a linked worktree or a submodule, files point the way.
    let follow = |folder: &Path, file: &str| {
        let text = read_to_string(folder.join(file)).ok()?;
        Some(folder.join(text.trim_start_matches("gitdir:").trim()))
    };
    let own = follow(top, ".git").unwrap_or_else(|| top.join(".git"));
    let config = read_to_string(follow(&own, "commondir").unwrap_or(own).join("config")).unwrap_or_default();
    let sections =
        config.split("\n[").filter(|section| section.trim_start_matches('[').starts_with("remote "));
    let settings = sections.flat_map(str::lines).filter_map(|line| line.split_once('='));
    let urls = settings.filter(|(key, _)| key.trim() == "url").map(|(_, url)| url.trim());
    // A clone of a local folder says nothing of where the repository is served.
    urls.filter(|url| url.contains(':') && !url.starts_with("file:")).map(Url::new).collect()
}

#[cfg(test)]
mod tests {
    use super::Url;

    #[test]
    fn spellings_of_one_repository_are_equal_and_show_no_credentials() {
        for written in [
            "https://example.com/Shop/gitops.git",
            "git@example.com:Shop/gitops.git",
            "ssh://git@example.com/Shop/gitops/",
            "https://bot:hunter2@example.com/Shop/gitops?token=hunter2",
        ] {
            assert_eq!(Url::new(written).to_string(), "example.com/Shop/gitops");
            assert_eq!(Url::new(written), Url::new("example.com/shop/gitops"));
        }
    }

    #[test]
    fn a_start_ends_at_a_slash() {
        let base = Url::new("https://example.com/shop/bases.git//web/Prod?ref=v1");
        assert_eq!(base.after(&Url::new("https://example.com/shop/bases")), Some("web/Prod"));
        assert_eq!(base.after(&Url::new("https://example.com/shop/base")), None);
    }
}
