//! Fills a document's entries with what serde_json reads.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::compare::{bit_of, fingerprint};
use super::document::{Document, Entry, MOST_COPIED_LEVELS, Text, Value};

/// A map with more fields than this is searched by halving.
const SMALL_MAP: u32 = 32;

/// A list or map below [`MOST_COPIED_LEVELS`] is left empty. serde_json skips its contents without
/// recursion, so any depth is safe.
pub(super) fn fill(document: &mut Document) -> serde_json::Result<()> {
    let mut input = serde_json::Deserializer::from_str(document.json);
    // Manifests average a value in every 20 bytes, but one long string can be megabytes.
    document.entries.reserve((document.json.len() / 16).min(4096) + 8);
    let mut filler = Filler { document, key: Text::default(), mark: 0, parent: 0, level: 0 };
    filler.deserialize(&mut input)?;
    input.end()
}

/// Appends each value that it is given. Its fields say where the next one belongs.
struct Filler<'d, 'a> {
    document: &'d mut Document<'a>,
    key: Text<'a>,
    mark: u32,
    parent: u32,
    level: u32,
}

// Every call of the policy starts here, and in WebAssembly a function call is dear: hence the inlining.
impl<'a> Filler<'_, 'a> {
    #[inline(always)]
    fn push<E>(&mut self, value: Value<'a>) -> Result<(), E> {
        let end = self.document.entries.len() as u32 + 1;
        self.document.entries.push(Entry { key: self.key, mark: self.mark, parent: self.parent, end, value });
        Ok(())
    }

    /// Starts a list or map, and says whether its contents are kept.
    #[inline(always)]
    fn open<E>(&mut self, container: Value<'a>) -> Result<bool, E> {
        let index = self.document.entries.len() as u32;
        self.push(container)?;
        (self.parent, self.level) = (index, self.level + 1);
        self.document.levels = self.document.levels.max(self.level);
        Ok(self.level <= MOST_COPIED_LEVELS)
    }

    #[inline(always)]
    fn close(&mut self) {
        let end = self.document.entries.len() as u32;
        let container = &mut self.document.entries[self.parent as usize];
        container.end = end;
        (self.parent, self.level) = (container.parent, self.level - 1);
    }
}

impl<'a> DeserializeSeed<'a> for &mut Filler<'_, 'a> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'a>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Filler<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.push(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<(), E> {
        self.push(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.push(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.push(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        // kubectl sends `10.0` as `10`.
        let whole = Some(number as i64).filter(|whole| *whole as f64 == number && *whole != i64::MAX);
        self.push(whole.map_or(Value::Float(number), Value::Int))
    }

    #[inline(always)]
    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<(), E> {
        self.push(Value::Text(Text::Written(text)))
    }

    #[cold]
    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        let text = self.document.keep(text.to_owned());
        self.push(Value::Text(text))
    }

    #[inline(always)]
    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        if self.open(Value::List)? {
            for position in 0.. {
                (self.key, self.mark) = (Text::default(), position);
                if items.next_element_seed(&mut *self)?.is_none() {
                    break;
                }
            }
        } else {
            IgnoredAny.visit_seq(items)?;
        }
        self.close();
        Ok(())
    }

    #[inline(always)]
    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<(), A::Error> {
        if self.open(Value::Map { marks: 0, sorted: None })? {
            let (mut count, mut marks) = (0, 0);
            while fields.next_key_seed(Key(self))?.is_some() {
                marks |= bit_of(self.mark);
                fields.next_value_seed(&mut *self)?;
                count += 1;
            }
            let sorted = (count > SMALL_MAP).then(|| sort_fields(self.document, self.parent));
            self.document.entries[self.parent as usize].value = Value::Map { marks, sorted };
        } else {
            IgnoredAny.visit_map(fields)?;
        }
        self.close();
        Ok(())
    }
}

/// Sets the key of the next value.
struct Key<'f, 'd, 'a>(&'f mut Filler<'d, 'a>);

impl<'a> DeserializeSeed<'a> for Key<'_, '_, 'a> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'a>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for Key<'_, '_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline(always)]
    fn visit_borrowed_str<E>(self, key: &'a str) -> Result<(), E> {
        (self.0.key, self.0.mark) = (Text::Written(key), fingerprint(key));
        Ok(())
    }

    #[cold]
    fn visit_str<E>(self, key: &str) -> Result<(), E> {
        (self.0.key, self.0.mark) = (self.0.document.keep(key.to_owned()), fingerprint(key));
        Ok(())
    }
}

/// `map` is the last container, and all that is inside it is closed. Returns its place in `sorted_fields`.
#[cold]
fn sort_fields(document: &mut Document, map: u32) -> u32 {
    let entries = &document.entries;
    let next = |field: &u32| Some(entries[*field as usize].end).filter(|end| (*end as usize) < entries.len());
    let mut fields: Vec<_> = std::iter::successors(Some(map + 1), next).collect();
    fields.sort_unstable_by_key(|field| (document.text(entries[*field as usize].key), *field));
    document.sorted_fields.push(fields);
    document.sorted_fields.len() as u32 - 1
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
    }

    #[test]
    fn deep_nesting_is_accepted_but_cannot_be_copied() {
        let text = format!(r#"{{"a":{}1{},"kind":"Deep"}}"#, "[".repeat(20_000), "]".repeat(20_000));
        let document = Document::parse_to_any_depth(&text).unwrap();
        assert_eq!(document.object().kind().name, "Deep");
        assert!(document.object().at("a").to_string().contains("[]"));
        assert!(Document::parse_to_any_depth(&text.replace('1', "1,")).is_err());
        let refusal = Document::parse(&text).unwrap_err();
        assert!(refusal.message.contains("nested more than 120 deep"));
        assert_eq!(refusal.object.unwrap().kind, "Deep");
    }
}
