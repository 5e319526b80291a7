//! The change to a release's pod template, wherever that is kept.

use serde_json::Value;

use super::review::Review;
use crate::apply::json::Edit;
use crate::model::running::template_of;
use crate::model::{Node, Object};
use crate::transition::{FieldEdit, template_edits};

/// Flagger stops the pods of a DaemonSet with this node selector.
const SCALED_TO_ZERO: &str = "flagger.app/scale-to-zero";

pub(super) struct TemplateChange<'a> {
    /// The object that holds the new template.
    pub holder: Object<'a>,
    /// The template once it is applied.
    pub new: Value,
    /// With paths from the root of `holder`.
    pub edits: Vec<FieldEdit>,
}

impl<'a> TemplateChange<'a> {
    /// `None` if either side's template was not given.
    pub fn of(review: &mut Review<'a>) -> Option<Self> {
        let old = template_of(review.before.subject(), review.before)?;
        let written = template_of(review.release, review.after)?;
        let (holder, pointer) = (written.object(), written.pointer());
        let applied = review.transition(review.versions_of(holder), &|_| Vec::new());
        let new = applied.map_or_else(|| written.to_value(), |applied| applied.new.at(&pointer).clone());

        let mut edits = template_edits(as_users_write_it(old.to_value()), as_users_write_it(new.clone()));
        for edit in &mut edits {
            edit.path.insert_str(0, &pointer);
            edit.field = format!("{}.{}", dotted(written), edit.field);
        }
        Some(Self { holder, new, edits })
    }
}

fn as_users_write_it(mut template: Value) -> Value {
    if let Some(Value::Object(selector)) = template.pointer_mut("/spec/nodeSelector") {
        selector.remove(SCALED_TO_ZERO);
    }
    template
}

fn dotted(field: Node) -> String {
    field.pointer().trim_start_matches('/').replace('/', ".")
}
