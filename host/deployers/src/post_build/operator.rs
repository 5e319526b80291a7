//! What each operator in `${name…}` does to a value.

use super::Fault;
use crate::patterns::{Dialect, Pattern};

/// A `&str` is the operator's sign, as written.
pub(super) enum Operator {
    None,
    Length,
    Default(String),
    Case(&'static str),
    Trim(&'static str, String),
    Replace(&'static str, String, Option<String>),
    Substring(String, Option<String>),
}

impl Operator {
    /// About how many bytes `apply` will write or scan.
    pub(super) fn cost(&self, value: &str) -> usize {
        let passes = match self {
            Self::Trim(..) => value.len() / 16 + 1024,
            Self::Replace("//", old, Some(new)) => new.len() / old.len().max(1) + 1,
            _ => 1,
        };
        passes.saturating_mul(value.len() + 1)
    }

    pub(super) fn apply(self, value: String) -> Result<String, Fault> {
        Ok(match self {
            Self::Default(default) if value.is_empty() => default,
            Self::None | Self::Default(_) => value,
            Self::Length => value.len().to_string(),
            Self::Case(sign) => {
                let first = value.chars().next().map_or(0, char::len_utf8);
                let (head, tail) = value.split_at(if sign.len() == 1 { first } else { value.len() });
                (if sign.starts_with('^') { head.to_uppercase() } else { head.to_lowercase() }) + tail
            }
            Self::Trim(sign, pattern) => trim(&value, sign, &pattern).to_owned(),
            Self::Replace("//", old, new) => value.replace(&old, &new.unwrap_or_default()),
            Self::Replace("/", old, new) => value.replacen(&old, &new.unwrap_or_default(), 1),
            Self::Replace("/#", old, Some(new)) => value.strip_prefix(&old).map(|s| new + s).unwrap_or(value),
            Self::Replace(_, old, Some(new)) => {
                value.strip_suffix(&old).map(|rest| format!("{rest}{new}")).unwrap_or(value)
            }
            // Flux leaves a prefix or suffix in place when the replacement is empty.
            Self::Replace(_, _, None) => value,
            Self::Substring(offset, length) => substring(value, &offset, length.as_deref())?,
        })
    }
}

fn trim<'a>(value: &'a str, sign: &str, pattern: &str) -> &'a str {
    let pattern = Pattern::new(pattern, Dialect::Text);
    let from_start = sign.starts_with('#');
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut remainders = cuts
        .map(|(head, tail)| if from_start { (head, tail) } else { (tail, head) })
        .filter(|(removed, _)| !removed.is_empty() && pattern.matches(removed))
        .map(|(_, kept)| kept);
    let leftmost_cut = matches!(sign, "#" | "%%");
    (if leftmost_cut { remainders.next() } else { remainders.next_back() }).unwrap_or(value)
}

/// Counts bytes. A bound that is not a plain number leaves the value whole.
fn substring(value: String, offset: &str, length: Option<&str>) -> Result<String, Fault> {
    let (Ok(offset), Ok(length)) = (offset.parse::<isize>(), length.map_or(Ok(isize::MAX), str::parse))
    else {
        return Ok(value);
    };
    let length = usize::try_from(length).map_err(|_| "the length is negative")?;
    let start = usize::try_from(offset).unwrap_or(value.len().saturating_add_signed(offset));
    let bytes: Vec<u8> = value.bytes().skip(start).take(length).collect();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
