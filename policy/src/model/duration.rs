//! Durations as Go writes them, such as `1h30m`.

use super::Node;

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

/// Further digits of a fraction are below a nanosecond in every unit.
const FRACTION_DIGITS: usize = 18;

/// The nanoseconds in `text`, or `None` where Go's `time.ParseDuration` fails.
pub fn nanoseconds(text: &str) -> Option<i64> {
    let (sign, mut rest) = match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i128 = 0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total = total.checked_add(term(number, unit)?)?;
        if tail.is_empty() {
            return i64::try_from(sign * total).ok();
        }
        rest = tail;
    }
}

/// The whole seconds in `text`, rounded toward zero.
pub fn seconds(text: &str) -> Option<i64> {
    Some(nanoseconds(text)? / NANOSECONDS_PER_SECOND)
}

/// The seconds in a pause's `duration`, where a number with no unit, quoted or not, is seconds.
pub fn pause_seconds(duration: Node) -> Option<i64> {
    match duration.str() {
        Some(text) => text.parse::<i32>().map(i64::from).ok().or_else(|| seconds(text)),
        None => duration.int(),
    }
}

/// Such as `1h 5m` or `30s`.
pub fn in_words(seconds: u64) -> String {
    let parts =
        [(seconds / 86_400, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let shown = parts.iter().filter(|(count, _)| *count > 0);
    let words: Vec<_> = shown.map(|(count, unit)| format!("{count}{unit}")).collect();
    if words.is_empty() { "0s".to_owned() } else { words.join(" ") }
}

/// A duration that Go cannot read, such as `2d` or `5 min`, as Go would write it.
pub fn respelled(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let (scale, unit) = match unit.trim() {
        "s" | "S" | "sec" | "secs" | "second" | "seconds" => (1, 's'),
        "m" | "min" | "mins" | "minute" | "minutes" => (1, 'm'),
        "h" | "H" | "hr" | "hrs" | "hour" | "hours" => (1, 'h'),
        "d" | "D" | "day" | "days" => (24, 'h'),
        "w" | "week" | "weeks" => (7 * 24, 'h'),
        _ => return None,
    };
    let respelled = format!("{}{unit}", u64::from(number.parse::<u32>().ok()?) * scale);
    seconds(&respelled).map(|_| respelled)
}

/// How to mend a duration that Go cannot read.
pub fn advice(text: &str) -> String {
    match respelled(text) {
        Some(respelled) => format!("write `{respelled}`: the units are `s`, `m` and `h`"),
        None => "write a number and a unit, such as `30s`, `10m` or `1h30m`".to_owned(),
    }
}

fn term(number: &str, unit: &str) -> Option<i128> {
    let second = i128::from(NANOSECONDS_PER_SECOND);
    let scale = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => second,
        "m" => 60 * second,
        "h" => 3600 * second,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty() && fraction.is_empty() || fraction.contains('.') {
        return None;
    }
    let fraction = &fraction[..fraction.len().min(FRACTION_DIGITS)];
    let value =
        |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok().map(i128::from) };
    Some(value(whole)? * scale + value(fraction)? * scale / 10_i128.pow(fraction.len() as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads() {
        for (text, expected) in
            [("0", 0), ("90s", 90), ("1h30m", 5400), ("1.5h", 5400), (".5m", 30), ("-2m", -120), ("999ms", 0)]
        {
            assert_eq!(seconds(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["", "-", "1d", "10", "1h30", "s", ".s", "1.2.3s", "5 m", "5M", "9999999h"] {
            assert_eq!(seconds(text), None, "{text}");
        }
    }

    #[test]
    fn respells_only_what_has_one_meaning() {
        for (text, expected) in [
            ("2d", Some("48h")),
            ("5 min", Some("5m")),
            ("1M", None),
            ("30", None),
            ("d", None),
            ("999999w", None),
        ] {
            assert_eq!(respelled(text).as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn words_skip_empty_units() {
        assert_eq!(in_words(0), "0s");
        assert_eq!(in_words(90_005), "1d 1h 5s");
    }
}
