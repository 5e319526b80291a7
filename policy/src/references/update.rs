//! What the update rules need.

use super::Needs;
use crate::model::{Kind, Namespace, Object};

pub(super) fn collect<'a>(subject: Object<'a>, needs: &mut Needs<'a>) {
    if !subject.is(Kind::VOLUME_CLAIM) {
        return;
    }
    // A claim that names no class was given the default one, which only the live claim tells.
    match subject.at("spec.storageClassName").text() {
        Some(name) => needs.named(Kind::STORAGE_CLASS, Namespace::ANY, name),
        None => needs.all(Kind::STORAGE_CLASS, Namespace::ANY),
    };
}
