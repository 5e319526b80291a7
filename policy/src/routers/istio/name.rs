//! The name by which a Rollout refers to a VirtualService.

use crate::routers::prelude::*;

/// `name` or `name.namespace`. With more dots, releases of Argo Rollouts disagree on what is meant.
#[derive(Clone, Copy)]
pub struct VirtualServiceName<'a>(Named<'a>);

impl<'a> VirtualServiceName<'a> {
    /// Each one in the settings for Istio.
    pub fn all(settings: Node<'a>) -> impl Iterator<Item = Self> {
        let entries = one_or_many(settings, "virtualService", "virtualServices").into_iter();
        entries.filter_map(|entry| Named::by(Kind::VIRTUAL_SERVICE, entry.get("name")).map(Self))
    }

    /// With its dots, in the Rollout's namespace. No release reads a name with dots so.
    pub fn as_written(self) -> Named<'a> {
        self.0
    }

    /// As releases without [`Behaviour::IstioDottedNames`] read it.
    pub fn by_first_dot(self) -> Named<'a> {
        let mut labels = self.0.name.split('.');
        self.located(labels.next().unwrap_or_default(), labels.next().unwrap_or_default())
    }

    /// As releases with [`Behaviour::IstioDottedNames`] read it.
    pub fn by_last_dot(self) -> Named<'a> {
        let written = self.0.name.strip_suffix(".cluster.local").unwrap_or(self.0.name);
        let (name, namespace) = written.rsplit_once('.').unwrap_or((written, ""));
        self.located(name, namespace)
    }

    /// What it means to any release, with the likelier meaning first.
    pub fn readings(self) -> impl Iterator<Item = Named<'a>> {
        if !self.0.name.bytes().any(|byte| byte == b'.') {
            return [self.0; 2].into_iter().take(1);
        }
        let (old, new) = (self.by_first_dot(), self.by_last_dot());
        let differ = (old.name, old.namespace.0) != (new.name, new.namespace.0);
        let is_like_a_service = self.0.name.split('.').nth(2) == Some("svc");
        let both = if is_like_a_service { [old, new] } else { [new, old] };
        both.into_iter().take(1 + usize::from(differ))
    }

    fn located(self, name: &'a str, namespace: &'a str) -> Named<'a> {
        let namespace = if namespace.is_empty() { self.0.namespace } else { Namespace(Some(namespace)) };
        Named { name, namespace, ..self.0 }
    }
}

/// Every reading of every name. `istio/invalid-settings` says if the release in use has another one
/// than that which was found.
pub(super) fn virtual_services(settings: Node<'_>) -> impl Iterator<Item = Named<'_>> {
    VirtualServiceName::all(settings).flat_map(VirtualServiceName::readings)
}
