//! Resource quantities, such as `500m` or `1.5Gi`.

use std::fmt;

use super::Node;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANOS_PER_MILLI: u128 = 1_000_000;

/// From 10⁻⁹ upward, in steps of 1000.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1 upward, in steps of 1024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An amount, and the notation that it was written in. It displays as the API server stores it.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    /// `None` if `text` is not a quantity, or is beyond about 10²⁹.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (sign, text) = match text.strip_prefix('-') {
            Some(rest) => (-1, rest),
            None => (1, text.strip_prefix('+').unwrap_or(text)),
        };
        let digits_end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let (number, suffix) = text.split_at(digits_end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = fraction.trim_end_matches('0');
        let digits: u128 =
            if fraction.is_empty() { whole.parse() } else { [whole, fraction].concat().parse() }.ok()?;

        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (notation, digits, exponent) = if let Some(step) = position(&DECIMAL_SUFFIXES) {
            (Notation::Decimal, digits, 3 * step as i64 - 9)
        } else if let Some(step) = position(&BINARY_SUFFIXES) {
            (Notation::Binary, digits.checked_mul(1 << (10 * step))?, 0)
        } else {
            let exponent: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
            (Notation::Exponent, digits, exponent.into())
        };
        let shift = exponent + 9 - fraction.len() as i64;
        let scale = 10_u128.checked_pow(u32::try_from(shift.unsigned_abs()).ok()?)?;
        let nanos = if shift < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? };
        Some(Self { nanos: sign * i128::try_from(nanos).ok()?, notation })
    }

    /// The amount in a field, which may be a string or a number.
    pub fn of(field: Node) -> Option<Self> {
        field.str().map_or_else(|| Self::parse(&field.number()?.to_string()), Self::parse)
    }

    /// Reads a JSON string or number.
    pub fn from_json(value: &serde_json::Value) -> Option<Self> {
        match value {
            serde_json::Value::String(text) => Self::parse(text),
            serde_json::Value::Number(number) => Self::parse(&number.to_string()),
            _ => None,
        }
    }

    /// The amount in billionths, by which quantities compare.
    pub fn nanos(self) -> i128 {
        self.nanos
    }

    /// Rounded away from zero to a thousandth, as requests and limits are.
    pub fn rounded_to_milli(self) -> Self {
        let magnitude = self.nanos.unsigned_abs().next_multiple_of(NANOS_PER_MILLI);
        let nanos = i128::try_from(magnitude).map_or(self.nanos, |nanos| nanos * self.nanos.signum());
        Self { nanos, ..self }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let units = self.nanos / NANOS_PER_UNIT;
        if self.notation == Notation::Binary && self.nanos % NANOS_PER_UNIT == 0 && units.abs() >= 1024 {
            let (number, step) = largest_step(units, 1024, BINARY_SUFFIXES.len());
            return write!(f, "{number}{}", BINARY_SUFFIXES[step]);
        }
        let (number, step) = largest_step(self.nanos, 1000, DECIMAL_SUFFIXES.len());
        match 3 * step as i32 - 9 {
            exponent if exponent != 0 && self.notation == Notation::Exponent => {
                write!(f, "{number}e{exponent}")
            }
            _ => write!(f, "{number}{}", DECIMAL_SUFFIXES[step]),
        }
    }
}

/// `number` divided by `base` for as long as that leaves it whole, and how often that was.
fn largest_step(mut number: i128, base: i128, steps: usize) -> (i128, usize) {
    let mut step = 0;
    while step + 1 < steps && number % base == 0 {
        number /= base;
        step += 1;
    }
    (number, step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn displays_as_the_server_stores_it() {
        for (written, stored) in [
            ("0.5", "500m"),
            ("1000m", "1"),
            ("2000", "2k"),
            ("1024Mi", "1Gi"),
            ("1.5Gi", "1536Mi"),
            ("0.1Gi", "107374182400m"),
            ("0.5Ki", "512"),
            ("1073741824", "1073741824"),
            ("12e6", "12e6"),
            ("1.5e3", "1500"),
            ("-0.25", "-250m"),
            ("0.0Gi", "0"),
            ("0.0000000001", "1n"),
        ] {
            assert_eq!(Quantity::parse(written).unwrap().to_string(), stored, "{written}");
        }
    }

    #[test]
    fn notation_plays_no_part_in_the_amount() {
        let nanos = |text| Quantity::parse(text).unwrap().nanos();
        assert_eq!(nanos("1Gi"), nanos("1073741824"));
        assert!(nanos("1G") < nanos("1Gi"));
        assert_eq!(Quantity::parse("100u").unwrap().rounded_to_milli().to_string(), "1m");
    }

    #[test]
    fn refuses_what_is_no_quantity() {
        for text in ["", "Gi", "1GB", "1.2.3", "1e", "--1", "1e2147483647", "99999999999999999999999999999Ei"]
        {
            assert!(Quantity::parse(text).is_none(), "{text}");
        }
    }
}
