//! Reads JSON text into a document's entries.
//!
//! Every call starts here, and in WebAssembly a general parser costs more than all the rules. This
//! one is a single loop with no recursion. serde_json still reads escapes and decimals.

use std::fmt;

use super::compare::fingerprint;
use super::document::{Document, Entry, Text, Value};

/// A map with more fields than this is searched by halving.
const SMALL_MAP: u32 = 32;

/// The byte at which the text stops being JSON.
pub(super) struct Error(usize);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it goes wrong after {} bytes", self.0)
    }
}

pub(super) fn fill(document: &mut Document) -> Result<(), Error> {
    let mut input = Input { text: document.json, at: 0 };
    // Manifests average a value in every 20 bytes, but one long string can be megabytes.
    document.entries.reserve((input.text.len() / 16).min(4096) + 8);
    // The container that is open, and its children so far. Until one closes, its `end` holds the
    // count of its own parent.
    let (mut parent, mut count, mut in_map, mut level) = (0, 0, false, 0);
    loop {
        let (mut key, mut mark) = (Text::default(), count);
        if in_map {
            input.expect(b'"')?;
            key = input.string(document)?;
            mark = fingerprint(document.text(key));
            input.expect(b':')?;
        }
        let value = input.value(document)?;
        let index = document.entries.len() as u32;
        let opens = matches!(value, Value::List | Value::Map(_));
        count += 1;
        document.entries.push(Entry { key, mark, parent, end: if opens { count } else { index + 1 }, value });
        if opens {
            (parent, count, in_map, level) = (index, 0, matches!(value, Value::Map(_)), level + 1);
            document.levels = document.levels.max(level);
            if input.peek() != Some(closer(in_map)) {
                continue;
            }
        }
        while level > 0 && input.peek() != Some(b',') {
            input.expect(closer(in_map))?;
            if in_map && count > SMALL_MAP {
                sort_fields(document, parent);
            }
            let end = document.entries.len() as u32;
            let closed = &mut document.entries[parent as usize];
            (parent, count, level) = (closed.parent, std::mem::replace(&mut closed.end, end), level - 1);
            in_map = matches!(document.entries[parent as usize].value, Value::Map(_));
        }
        if level == 0 {
            return if input.peek().is_none() { Ok(()) } else { Err(Error(input.at)) };
        }
        input.at += 1;
    }
}

fn closer(in_map: bool) -> u8 {
    if in_map { b'}' } else { b']' }
}

/// `map` is the last container, and all that is inside it is closed.
#[cold]
fn sort_fields(document: &mut Document, map: u32) {
    let entries = &document.entries;
    let next = |field: &u32| Some(entries[*field as usize].end).filter(|end| (*end as usize) < entries.len());
    let mut fields: Vec<_> = std::iter::successors(Some(map + 1), next).collect();
    fields.sort_unstable_by_key(|field| (document.text(entries[*field as usize].key), *field));
    document.entries[map as usize].value = Value::Map(Some(document.sorted_fields.len() as u32));
    document.sorted_fields.push(fields);
}

struct Input<'a> {
    text: &'a str,
    at: usize,
}

// Inlined, these keep the position in a register.
impl<'a> Input<'a> {
    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        let byte = *self.text.as_bytes().get(self.at)?;
        if byte > b' ' {
            return Some(byte);
        }
        self.at = after_white_space(self.text, self.at);
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Error> {
        if self.peek() != Some(byte) {
            return Err(Error(self.at));
        }
        self.at += 1;
        Ok(())
    }

    /// A scalar, or the start of a container.
    #[inline(always)]
    fn value(&mut self, document: &mut Document<'a>) -> Result<Value<'a>, Error> {
        let (first, start) = (self.peek(), self.at);
        self.at += 1;
        Ok(match first {
            Some(b'"') => Value::Text(self.string(document)?),
            Some(b'{') => Value::Map(None),
            Some(b'[') => Value::List,
            _ => {
                let (value, length) = word(self.text.get(start..).unwrap_or_default()).ok_or(Error(start))?;
                self.at = start + length;
                value
            }
        })
    }

    /// The string whose opening quote was the last byte.
    #[inline(always)]
    fn string(&mut self, document: &mut Document<'a>) -> Result<Text<'a>, Error> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let end = next_special(bytes, start);
        if let (Some(b'"'), Some(text)) = (bytes.get(end), self.text.get(start..end)) {
            self.at = end + 1;
            return Ok(Text::Written(text));
        }
        let (text, length) = unescape(&self.text[start - 1..]).ok_or(Error(start))?;
        self.at = start - 1 + length;
        Ok(document.keep(text))
    }
}

#[cold]
fn after_white_space(text: &str, at: usize) -> usize {
    let is_space = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\n' | b'\r');
    at + text.as_bytes()[at..].iter().take_while(is_space).count()
}

/// The first quote, backslash or control character from `at` on, looking at eight bytes at a time.
#[inline(always)]
fn next_special(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let special = equal(b'"') | equal(b'\\') | below(word, b' '.into());
        if special != 0 {
            return at + special.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|byte| *byte >= b' ' && *byte != b'"' && *byte != b'\\') {
        at += 1;
    }
    at
}

/// The string that `rest` starts with, and its length as written.
#[cold]
fn unescape(rest: &str) -> Option<(String, usize)> {
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter();
    Some((strings.next()?.ok()?, strings.byte_offset()))
}

/// The number, boolean or null that `rest` starts with, and its length.
fn word(rest: &str) -> Option<(Value<'static>, usize)> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
    let word = &rest.as_bytes()[..rest.bytes().take_while(is_part).count()];
    let value = match word {
        b"null" => Value::Null,
        b"true" => Value::Bool(true),
        b"false" => Value::Bool(false),
        [b'0'] | [b'1'..=b'9', ..] if word.len() <= 18 && word.iter().all(u8::is_ascii_digit) => {
            Value::Int(word.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')))
        }
        _ => number(&rest[..word.len()])?,
    };
    Some((value, word.len()))
}

#[cold]
fn number(word: &str) -> Option<Value<'static>> {
    let number: serde_json::Value = serde_json::from_str(word).ok()?;
    let value = number.as_f64()?;
    // kubectl sends `10.0` as `10`.
    let whole = Some(value as i64).filter(|whole| *whole as f64 == value && *whole != i64::MAX);
    Some(number.as_i64().or(whole).map_or(Value::Float(value), Value::Int))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::Document;

    fn any_json() -> impl Strategy<Value = Value> {
        let text = || "[a-c\"\\\\\n é🐤]{0,20}";
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            (-1000..1000).prop_map(|whole| Value::from(f64::from(whole) + 0.5)),
            text().prop_map(Value::from),
        ];
        scalar.prop_recursive(4, 100, 40, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::btree_map(text(), inner, 0..40).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

        #[test]
        fn it_reads_what_serde_json_writes(value in any_json()) {
            let object = json!({"a": value});
            for text in [format!("{object}"), format!(" {object:#}\r\n")] {
                let document = Document::parse(&text).unwrap();
                let root = document.object().root();
                prop_assert_eq!(&root.to_value(), &object);
                for (key, field) in root.get("a").fields() {
                    prop_assert!(root.get("a").get(key).is(field));
                }
            }
        }

        #[test]
        fn it_refuses_what_serde_json_refuses(value in any_json(), place: prop::sample::Index, slip in "[\\[\\]{},:\"0e.\t-]?") {
            let mut text = json!({"a": value}).to_string();
            let at = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(at..text.ceil_char_boundary(at + 1), &slip);
            let is_object = serde_json::from_str::<Value>(&text).is_ok_and(|value| value.is_object());
            prop_assert_eq!(Document::parse(&text).is_ok(), is_object, "{}", text);
        }
    }

    #[test]
    fn deep_nesting_can_be_looked_into_but_not_copied() {
        let text = format!(r#"{{"a":{}1{},"kind":"Deep"}}"#, "[".repeat(20_000), "]".repeat(20_000));
        let document = Document::parse_to_any_depth(&text).unwrap();
        assert_eq!(document.object().kind().name, "Deep");
        assert!(document.object().at("a").to_string().contains("null"));
        let refusal = Document::parse(&text).unwrap_err();
        assert!(refusal.message.contains("nested more than 120 deep"));
        assert_eq!(refusal.object.unwrap().kind, "Deep");
    }
}
