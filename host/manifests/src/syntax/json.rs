//! JSON text to a tree. serde_json checks the syntax; this finds where each value is.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::limits::DOCUMENTS;
use super::tree::{Builder, Shape, SyntaxError, Tree, check_length, quote};

/// The values of a JSON stream, up to the first error or one past [`DOCUMENTS`].
pub fn split(text: &str) -> (Vec<Range<usize>>, Option<SyntaxError>) {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut values = Vec::new();
    loop {
        let start = stream.byte_offset();
        match stream.next().filter(|_| values.len() <= DOCUMENTS) {
            None => return (values, None),
            Some(Ok(_)) => values.push(start..stream.byte_offset()),
            Some(Err(error)) => return (values, Some(syntax_error(text, &error))),
        }
    }
}

/// `text` must be one of the values that [`split`] found.
pub fn parse(text: &str) -> Result<Tree, SyntaxError> {
    let mut builder = Builder::for_text(text);
    let bytes = text.as_bytes();
    let mut start = 0;
    while let Some(byte) = bytes.get(start) {
        let mut end = start + 1;
        match byte {
            b'{' => builder.open(Shape::Map, start)?,
            b'[' => builder.open(Shape::List, start)?,
            b'}' | b']' => _ = builder.close(end)?,
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
            b'"' => {
                while bytes[end] != b'"' {
                    end += if bytes[end] == b'\\' { 2 } else { 1 };
                }
                end += 1;
                string(&mut builder, text, start..end)?;
            }
            _ => {
                end += bytes[end..].iter().take_while(|byte| !b",]} \t\r\n".contains(byte)).count();
                builder.scalar(start..end, |json| json.push_str(&text[start..end]))?;
            }
        }
        start = end;
    }
    Ok(builder.tree)
}

fn string(builder: &mut Builder, text: &str, span: Range<usize>) -> Result<u32, SyntaxError> {
    let written = &text[span.clone()];
    check_length(written, span.start)?;
    if !written.contains('\\') {
        return builder.scalar(span, |json| json.push_str(written));
    }
    // Keys are compared as text, so each needs one spelling.
    let value: String = serde_json::from_str(written)
        .map_err(|_| SyntaxError::new(span.start, "this string has an invalid `\\u` escape"))?;
    builder.scalar(span, |json| quote(&value, json))
}

fn syntax_error(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    SyntaxError::new(line_start + error.column().saturating_sub(1), format!("invalid JSON: {cause}"))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    fn any_value(rng: &mut Rng, depth: u32) -> Value {
        let text = |rng: &mut Rng| -> String {
            let letters = ['a', '"', '\\', '\n', '{', ']', ',', ':', ' ', 'é', '🐤', '\0'];
            (0..rng.usize(..5)).filter_map(|_| rng.choice(letters)).collect()
        };
        match rng.u32(..if depth == 0 { 4 } else { 6 }) {
            0 => json!(rng.choice([None, Some(true), Some(false)])),
            1 => json!(rng.i64(..)),
            2 => json!(f64::from(rng.i32(..)) / 8.0),
            3 => json!(text(rng)),
            4 => (0..rng.usize(..4)).map(|_| any_value(rng, depth - 1)).collect(),
            _ => (0..rng.usize(..4)).map(|_| (text(rng), any_value(rng, depth - 1))).collect(),
        }
    }

    #[test]
    fn the_reader_gives_the_values_that_serde_json_does() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..5000 {
            let value = any_value(&mut rng, 3);
            for text in [format!("{value}"), format!("{value:#}").replace('🐤', r"\ud83d\udc24")] {
                let tree = super::parse(&text).unwrap();
                let read: Value = serde_json::from_str(&tree.to_json(tree.root().unwrap())).unwrap();
                assert_eq!(read, value, "{text}");
            }
        }
    }
}
