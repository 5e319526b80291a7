//! ingress-nginx: the weight is an annotation of the canary Ingress.

use super::Operations;
use crate::model::Object;
use crate::model::rollout::Canary;
use crate::routers::nginx::Nginx;
use crate::traffic::split::Split;

pub(super) fn patch<'a>(
    canary: Canary<'a>,
    ingress: Object<'a>,
    split: &Split,
    operations: &mut Operations,
) -> Result<(), String> {
    let marked = Nginx::of(canary).and_then(|nginx| Some((nginx, nginx.canary_mark(ingress)?)));
    let (nginx, mark) = marked.ok_or("it is not marked as a canary Ingress")?;
    let change = |(name, default, wanted): (&str, &str, u32)| {
        let (key, wanted) = (nginx.annotation_key(name), wanted.to_string());
        let written = mark.parent().find(&key).map_or(default.to_owned(), |value| value.to_string());
        (written != wanted).then_some((key, wanted))
    };
    let annotations =
        [("canary-weight", "0", split.canary()), ("canary-weight-total", "100", split.total().get())];
    let changes: Vec<_> = annotations.into_iter().filter_map(change).collect();
    if !changes.is_empty() {
        operations.guard(mark);
    }
    for (key, value) in changes {
        operations.annotate(ingress, &key, value);
    }
    Ok(())
}
