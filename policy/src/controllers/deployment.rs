//! What a controller's Deployment says about it.

use crate::model::{Kind, Node, Object};
use crate::releases::numbers;

/// The container that runs a controller.
#[derive(Clone, Copy)]
pub(super) struct Running<'a>(Node<'a>);

impl<'a> Running<'a> {
    /// The container of `object` whose image is that of `program`, from whichever registry.
    pub fn of(object: Object<'a>, program: &str) -> Option<Self> {
        let containers = object.at("spec.template.spec.containers").items().map(Self);
        containers.filter(|_| object.is(Kind::DEPLOYMENT)).find(|container| {
            let (name, _) = container.image();
            // `kubectl-argo-rollouts` is the dashboard.
            !name.contains("kubectl")
                && (name.ends_with(program) || container.0.get("name").str() == Some(program))
        })
    }

    pub fn deployment(self) -> Object<'a> {
        self.0.object()
    }

    /// From the image's tag or, if that is `latest` or a digest, from the label that Helm charts set.
    pub fn version(self) -> Option<&'a str> {
        let label = self.deployment().label("app.kubernetes.io/version").text();
        let version = [self.image().1, label].into_iter().flatten().find(|text| numbers(text).is_some())?;
        Some(version.trim_start_matches('v'))
    }

    /// The value of `-name=value`, `--name=value` or `--name value`.
    pub fn flag(self, name: &str) -> Option<&'a str> {
        let (value, next) = self.find_flag(name)?;
        value.or(next).filter(|value| !value.is_empty())
    }

    pub fn has_switch(self, name: &str) -> bool {
        self.find_flag(name).is_some_and(|(value, _)| value != Some("false"))
    }

    /// What follows the flag's `=`, and the next argument.
    fn find_flag(self, name: &str) -> Option<(Option<&'a str>, Option<&'a str>)> {
        let mut words = self.0.get("command").items().chain(self.0.get("args").items()).filter_map(Node::str);
        let value = words.find_map(|word| {
            let rest = word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
            if rest.is_empty() { Some(None) } else { rest.strip_prefix('=').map(Some) }
        })?;
        Some((value, words.next()))
    }

    /// The last part of the image's name, and its tag.
    fn image(self) -> (&'a str, Option<&'a str>) {
        let image = self.0.get("image").str().unwrap_or_default();
        let last = image.split('@').next().and_then(|named| named.rsplit('/').next()).unwrap_or_default();
        last.split_once(':').map_or((last, None), |(name, tag)| (name, Some(tag)))
    }
}
