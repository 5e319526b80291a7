//! Reads counts and weights from fields and settings.

use crate::api::{InvalidInput, Setting};
use crate::model::Node;
use crate::settings::value_of;

/// Kubernetes keeps counts and weights in 32 signed bits, so two of them add up within a `u32`.
pub(crate) const LARGEST: u32 = i32::MAX as u32;

/// The nearest count to `value`.
pub(crate) fn bounded(value: i64) -> u32 {
    value.clamp(0, LARGEST.into()) as u32
}

/// The count in a field, brought into range; `None` if the field is missing.
pub(crate) fn count(field: Node) -> Result<Option<u32>, InvalidInput> {
    match field.int() {
        Some(value) => Ok(Some(bounded(value))),
        None if field.exists() => Err(not_a(field, "a whole number")),
        None => Ok(None),
    }
}

/// The pods in a field that is a count or a percentage of `replicas`, and 25% if it is missing.
/// `round` divides its first argument by its second.
pub(super) fn pods_or_percent(
    field: Node,
    replicas: u32,
    round: fn(u64, u64) -> u64,
) -> Result<u32, InvalidInput> {
    if let Some(pods) = field.int() {
        return Ok(bounded(pods));
    }
    let text = if field.exists() { field.str() } else { Some("25%") };
    let percent = text.and_then(|text| text.strip_suffix('%')?.parse::<u32>().ok());
    let percent = percent.ok_or_else(|| not_a(field, "a whole number or a percentage such as `25%`"))?;
    Ok(round(u64::from(percent) * u64::from(replicas), 100).min(LARGEST.into()) as u32)
}

/// The number in a setting, which must not pass `most`.
pub(super) fn setting(settings: &[Setting], name: &str, most: u32) -> Result<Option<u32>, InvalidInput> {
    let parse = |text: &str| {
        let number = text.parse().ok().filter(|number| *number <= most);
        number.ok_or_else(|| {
            InvalidInput::new(format!("{name} must be a whole number from 0 to {most}, not `{text}`"))
        })
    };
    value_of(settings, name).map(parse).transpose()
}

fn not_a(field: Node, expected: &str) -> InvalidInput {
    InvalidInput::at(field, format!("`{}` must be {expected}", field.key().unwrap_or("this item")))
}
