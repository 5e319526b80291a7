//! What an unquoted YAML scalar means to kubectl, which follows YAML 1.1.

use std::fmt::{self, Display};

/// An unquoted scalar that is not a string.
#[derive(Debug, PartialEq)]
pub enum Typed {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
}

/// Whether `text` needs quotes to be read as a string.
pub fn is_typed(text: &str) -> bool {
    resolve(text).is_some()
}

/// `None` for a string.
pub fn resolve(text: &str) -> Option<Typed> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Typed::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(Typed::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Typed::Bool(false))
        }
        ".nan" | ".NaN" | ".NAN" => Some(Typed::Float(f64::NAN)),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => None,
        _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => Some(Typed::Float(f64::INFINITY)),
        _ if text.contains('_') && !text.starts_with('.') => number(&text.replace('_', "")),
        _ => number(text),
    }
}

fn number(text: &str) -> Option<Typed> {
    integer(text).map(Typed::Int).or_else(|| float(text).map(Typed::Float))
}

fn integer(text: &str) -> Option<i128> {
    let body = unsigned(text);
    let (radix, digits) = match body.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &body[2..]),
        [b'0', b'o' | b'O', ..] => (8, &body[2..]),
        [b'0', b'b' | b'B', ..] => (2, &body[2..]),
        [b'0', ..] => (8, body),
        _ => (10, body),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Some(if text.starts_with('-') { -size } else { size }).filter(|value| *value >= i64::MIN.into())
}

fn float(text: &str) -> Option<f64> {
    // Rust also reads words such as `infinity`, which are strings here.
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// As JSON.
impl Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) if value.abs() >= 1e21 => write!(f, "{value:e}"),
            Self::Float(value) => value.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_mean_what_they_do_to_kubectl() {
        let json = |text| resolve(text).map(|typed| typed.to_string());
        for (text, expected) in [
            ("yes", "true"),
            ("Off", "false"),
            ("~", "null"),
            ("0644", "420"),
            ("0o17", "15"),
            ("-0x1F", "-31"),
            ("1_000", "1000"),
            ("08", "8"),
            ("1e3", "1000"),
            ("10.0", "10"),
            (".5", "0.5"),
        ] {
            assert_eq!(json(text).as_deref(), Some(expected), "{text}");
        }
        for text in ["yEs", "1.8.2", "100m", "12:30", "2026-03-02", "0x", "-", "+infinity", "1e999", "++1"] {
            assert_eq!(json(text), None, "{text}");
        }
    }
}
