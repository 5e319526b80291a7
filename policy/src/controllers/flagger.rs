//! Installations of Flagger.

use super::Found;
use super::deployment::Running;
use crate::api::controllers::Controller;
use crate::model::Object;
use crate::releases::numbers;
use crate::settings::{Installation, Product};

pub(super) const PROGRAM: &str = "flagger";
/// Its guides install it beside the mesh or the ingress controller.
pub(super) const NAMESPACES: &[&str] =
    &["flagger-system", "flagger", "istio-system", "linkerd", "ingress-nginx"];

/// The release whose source the rules follow.
const KNOWN: [u32; 2] = [1, 44];

pub(super) fn all<'a>(objects: &'a [Object]) -> impl Iterator<Item = Found> + 'a {
    objects.iter().filter_map(|object| Running::of(*object, PROGRAM)).map(found)
}

fn found(running: Running) -> Found {
    let version = running.version().map(str::to_owned);
    let is_other = running.version().and_then(numbers).is_some_and(|version| version[..2] != KNOWN);
    let controller = Controller {
        name: "Flagger".to_owned(),
        object: running.deployment().id(),
        version: version.clone(),
        plugins: None,
        caveat: is_other.then(|| format!("Canaries are checked as for Flagger {}.{}", KNOWN[0], KNOWN[1])),
    };
    let labels = running.flag("selector-labels").into_iter().flat_map(|labels| labels.split(','));
    let installation = Installation {
        product: Product::Flagger,
        version,
        only_in: running.flag("namespace").map(str::to_owned),
        selector_labels: labels.map(str::to_owned).collect(),
        ..Installation::default()
    };
    (controller, installation)
}
