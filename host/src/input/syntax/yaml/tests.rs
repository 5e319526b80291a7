//! The reader against kubectl, on YAML whose meaning readers disagree about.

use std::io::Write;
use std::process::Command;

use serde_json::Value;

/// What follows `spec:`, and the JSON that kubectl makes of it.
const READINGS: &[(&str, &str)] = &[
    (
        " [y, n, Yes, ON, off, yEs, ~, Null, '1', =]",
        r#"[true, false, true, true, false, "yEs", null, null, "1", "="]"#,
    ),
    (" [0644, 0o17, 08, 0x1F, 0b11, -0x1F, 1_000, +1]", "[420, 15, 8, 31, 3, -31, 1000, 1]"),
    (
        " [1e3, 10.0, .5, 1., 1.8.2, 100m, 12:30, 2026-03-02]",
        r#"[1000, 10, 0.5, 1, "1.8.2", "100m", "12:30", "2026-03-02"]"#,
    ),
    (" [!!str 1, !!int '3', !custom 1, ! 1]", r#"["1", 3, "1", "1"]"#),
    (" {1: a, yes: b, 1.5: c, 0x10: d}", r#"{"1": "a", "true": "b", "1.5": "c", "16": "d"}"#),
    (" {a: 1, b: 2, a: 3}", r#"{"a": 3, "b": 2}"#),
    (" {a: 1, <<: {a: 2, b: 2}, b: 3}", r#"{"a": 2, "b": 3}"#),
    (" {<<: [{a: 1}, {a: 2, b: 2}]}", r#"{"a": 1, "b": 2}"#),
    (" {'<<': 1}", r#"{"<<": 1}"#),
    (" [&a {b: 1}, *a, {<<: *a, c: 2}]", r#"[{"b": 1}, {"b": 1}, {"b": 1, "c": 2}]"#),
    (" [a:b, http://x:80]", r#"["a:b", "http://x:80"]"#),
    ("\n  a: [\n  1,\n2\n]", r#"{"a": [1, 2]}"#),
    ("\n  a: \"x\n  y\"", r#"{"a": "x y"}"#),
    ("\n  a: 'x\n\n'", r#"{"a": "x\n"}"#),
    ("\n  a:\t1\t# tabs may separate", r#"{"a": 1}"#),
    (" |\r\n  a\r\n  b\r\n", r#""a\nb\n""#),
    (" |\n  no final newline", r#""no final newline\n""#),
    (" >-\n  folded\n  text\n", r#""folded text""#),
    (" 1\n...\nspec: 2", "1"),
];

fn document(spec: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: a}}\nspec:{spec}")
}

fn assert_reads_as_recorded(read: impl Fn(&str) -> String) {
    for (spec, expected) in READINGS {
        let object: Value = serde_json::from_str(&read(&document(spec))).unwrap();
        assert_eq!(object["spec"], serde_json::from_str::<Value>(expected).unwrap(), "{spec}");
    }
}

#[test]
fn the_reader_gives_the_recorded_readings() {
    assert_reads_as_recorded(|text| {
        let tree = super::parse(text).unwrap();
        tree.to_json(tree.root().unwrap())
    });
}

#[test]
#[ignore = "needs kubectl on PATH; .ci/run provides it"]
fn kubectl_gives_the_recorded_readings() {
    assert_reads_as_recorded(|text| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        let print = ["patch", "--local", "--type=merge", "--patch={}", "--output=json", "--filename"];
        let output = Command::new("kubectl").args(print).arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    });
}
