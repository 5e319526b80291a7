//! Kubernetes label selectors, over a cluster's labels or an element's flat parameters.

use serde_json::Value;

use super::json::{self, Object};

/// A selector that is absent or empty matches everything.
pub(super) fn matches(selector: &Value, labels: &Object) -> Result<bool, String> {
    let mut all = json::entries(&selector["matchLabels"]).all(|(key, value)| labels.get(key) == Some(value));
    for expression in json::items(&selector["matchExpressions"]) {
        let label = labels.get(json::text(&expression["key"]));
        let listed = label.is_some_and(|label| json::items(&expression["values"]).contains(label));
        all &= match json::text(&expression["operator"]) {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            other => return Err(format!("`{other}` is not a selector operator")),
        };
    }
    Ok(all)
}
