//! ingress-nginx: the weight is an annotation on a copy of each stable Ingress.

use super::Router;
use crate::model::rollout::Canary;
use crate::model::{Node, Object};

/// A Rollout's `trafficRouting.nginx`.
#[derive(Clone, Copy, Debug)]
pub struct Nginx<'a>(pub Node<'a>);

impl<'a> Nginx<'a> {
    pub fn of(canary: Canary<'a>) -> Option<Self> {
        Router::Nginx.settings(canary).map(Self)
    }

    pub fn annotation_prefix(self) -> &'a str {
        self.0.get("annotationPrefix").text().unwrap_or("nginx.ingress.kubernetes.io")
    }

    /// The whole key of an annotation such as `canary-weight`.
    pub fn annotation_key(self, name: &str) -> String {
        format!("{}/{name}", self.annotation_prefix())
    }

    /// The name of the copy that the controller makes of a stable Ingress.
    pub fn canary_ingress_name(self, stable_ingress: &str) -> String {
        canary_name(&format!("{}-{stable_ingress}", self.0.object().name()))
    }

    /// The annotation that makes `ingress` a canary of another, if it has it.
    pub fn canary_mark(self, ingress: Object<'a>) -> Option<Node<'a>> {
        let mark = ingress.at("metadata.annotations").find(&self.annotation_key("canary"));
        mark.filter(|mark| mark.str() == Some("true"))
    }
}

/// `stem` and `-canary`, within the 253 characters that a name may have.
pub(super) fn canary_name(stem: &str) -> String {
    format!("{stem:.246}-canary")
}
