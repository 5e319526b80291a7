//! The metadata of any object.

use super::{Objections, Syntax};
use crate::model::{Kind, Node, Object};

pub(super) fn check<'a>(object: Object<'a>, found: &mut Objections<'a>) {
    let metadata = object.metadata();
    found.syntax(
        metadata.get("name"),
        if object.is(Kind::SERVICE) { Syntax::DnsLabel } else { Syntax::DnsName },
    );
    found.syntax(metadata.get("namespace"), Syntax::DnsLabel);
    found.labels(metadata.get("labels"));
    check_annotations(metadata, found);
}

pub(super) fn check_annotations<'a>(metadata: Node<'a>, found: &mut Objections<'a>) {
    for (key, annotation) in metadata.get("annotations").fields() {
        if !Syntax::LabelKey.allows(key) && !Syntax::LabelKey.allows(&key.to_lowercase()) {
            found.text(annotation, key, Syntax::LabelKey);
        }
    }
}
