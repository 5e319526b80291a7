//! What kustomize gets wrong because it does not know a custom resource.

mod container_replaced;
mod stranded_reference;

pub(super) use stranded_reference::stranded;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(concerns, [container_replaced, stranded_reference]);

fn concerns(_: Object, cx: &Context) -> bool {
    !cx.settings.renames.is_empty() || cx.settings.base_containers.is_some()
}
