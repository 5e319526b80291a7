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
    ("\n  a: 1\n    \t\n  b: [1,\n    \t2]", r#"{"a": 1, "b": [1, 2]}"#),
    (" |\n  a\n  \tb\n  -\tc\n", r#""a\n\tb\n-\tc\n""#),
    (" |\r\n  a\r\n  b\r\n", r#""a\nb\n""#),
    (" |\n  no final newline", r#""no final newline\n""#),
    (" >-\n  folded\n  text\n", r#""folded text""#),
    (" 1\n...\nspec: 2", "1"),
];

/// YAML 1.2 allows these.
const STRAY_TABS: &[&str] = &[
    "\n  a: 1\n\t\n  b: 2",
    "\n  a: 1\n\t# c\n  b: 2",
    "\n  -\ta",
    "\n  a: 'x'\n    \t\n  b: 2",
    " [1]\n\t\n",
    " 1\n\t\n",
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
fn a_stray_tab_is_refused() {
    for spec in STRAY_TABS {
        assert!(super::parse(&document(spec)).is_err_and(|error| error.message.contains("tab")), "{spec:?}");
    }
}

#[test]
#[ignore = "needs kubectl on PATH; .ci/run provides it"]
fn kubectl_gives_the_recorded_readings() {
    let read = |text: &str| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        let print = ["patch", "--local", "--type=merge", "--patch={}", "--output=json", "--filename"];
        let output = Command::new("kubectl").args(print).arg(file.path()).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    };
    assert_reads_as_recorded(|text| read(text).expect(text));
    for spec in STRAY_TABS {
        assert_eq!(read(&document(spec)), None, "{spec:?}");
    }
}

/// Lines that the short cut reads, and lines that it must leave alone.
const LINES: &[&str] = &[
    "a:",
    "b: 1",
    "yes: no",
    "c: x y  # z",
    "d: a#b:c",
    "'e' : \"f # g\"",
    "f: ''",
    "-",
    "- 1",
    "- - a",
    "-  g: h",
    "- i:",
    "- --flag=-1",
    "j: {k: [1, 'l', ], m: {}}",
    "- [a, {b: c}]",
    "# comment",
    "",
    "n:  # none",
    "plain",
    "o: a: b",
    "p: 'it''s'",
    "q: - r",
    "s: [a b]",
    "t: {u}",
    "v: {w:x}",
    "<<: {y: 1}",
    "~: 1",
    "null: 1",
    "z: &x 1",
    "z: |",
    "z: 'a'#b",
    "z:#",
    "...",
    "z: [,]",
    "z: x:",
    "\"a\":b",
    "- a #: b",
    "z: {a: }",
    "z: -",
    "z: [1] x",
];

#[test]
fn the_short_cut_reads_as_the_parser_does() {
    // A fixed walk through the combinations, most of them of the lines that it can read.
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut read = 0;
    for _ in 0..100_000 {
        let choices = if below(3) == 0 { LINES.len() } else { 18 };
        let lines =
            (0..=below(5)).map(|_| " ".repeat([0, 0, 0, 1, 2, 2, 4][below(7)]) + LINES[below(choices)]);
        let text = Vec::from_iter(lines).join("\n");
        if let Some(skimmed) = super::simple::parse(&text) {
            assert!(super::parse(&text).is_ok_and(|parsed| parsed.has_nodes_of(&skimmed)), "{text}");
            read += 1;
        }
    }
    assert!(read > 10_000, "{read}");
}
