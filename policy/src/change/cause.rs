//! The effects that a change can have, and the words for one edit.

use serde_json::Value;

use crate::model::Object;
use crate::transition::FieldEdit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Refused,
    Created,
    Removed,
    Direct,
    Starts,
    Settings,
}

impl Effect {
    /// Where several hold, the first wins.
    pub const ALL: [Self; 6] =
        [Self::Refused, Self::Created, Self::Removed, Self::Direct, Self::Starts, Self::Settings];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Created => "created",
            Self::Removed => "removed",
            Self::Direct => "direct",
            Self::Starts => "starts",
            Self::Settings => "settings",
        }
    }
}

/// The keys whose text is shown. Any other, such as a variable, an argument or a URL, may hold a credential.
const SHOWN: &[&str] = &[
    "activeService",
    "canaryService",
    "cpu",
    "duration",
    "image",
    "interval",
    "maxSurge",
    "maxUnavailable",
    "memory",
    "previewService",
    "restartAt",
    "stableService",
    "targetPort",
    "templateName",
    "type",
];

/// Enough for an image with its digest.
const LONGEST_SHOWN: usize = 200;

/// Such as "`spec.replicas` changes from `3` to `5`". `holder` is named unless it is the release.
pub(super) fn describe(edit: &FieldEdit, holder: Option<Object>) -> String {
    let key = edit.path.rsplit('/').next().unwrap_or_default();
    let is_label = ["/labels/", "/selector/"].iter().any(|map| edit.path.contains(map));
    let show = |value: &Value| match value {
        Value::Bool(_) | Value::Number(_) if key != "value" => Some(format!("`{value}`")),
        Value::String(text) if (is_label || SHOWN.contains(&key)) && text.len() <= LONGEST_SHOWN => {
            Some(format!("`{}`", text.escape_debug()))
        }
        _ => None,
    };
    let what = match (&edit.old, &edit.new) {
        (None, Some(new)) => show(new).map_or("is added".to_owned(), |new| format!("is set to {new}")),
        (Some(_), None) => "is removed".to_owned(),
        (old, new) => match old.as_ref().and_then(show).zip(new.as_ref().and_then(show)) {
            Some((old, new)) => format!("changes from {old} to {new}"),
            None => "changes".to_owned(),
        },
    };
    let holder = holder.map(|holder| format!(" of {holder}")).unwrap_or_default();
    format!("`{}`{holder} {what}", edit.field)
}
