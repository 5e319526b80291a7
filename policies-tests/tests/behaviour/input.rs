//! Files as people save them.

use policies_tests::samples::{WEIGHT_LINE, WEIGHT_RULE, rollout};
use policies_tests::{Run, Sandbox, run};
use serde_json::{Value, json};

fn check(content: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("app.yaml", content);
    sandbox.run("check app.yaml --format json")
}

/// The line of each out-of-range weight.
#[track_caller]
fn faults(run: &Run) -> Vec<usize> {
    let faults = run.findings().into_iter().filter(|finding| finding["rule"] == WEIGHT_RULE);
    faults.map(|finding| finding["line"].as_u64().unwrap() as usize).collect()
}

fn rollout_json() -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "caf\u{e9} \u{1f424}"},
        "spec": {"strategy": {"canary": {"steps": [{"setWeight": 120}]}}},
    })
}

#[test]
fn a_finding_has_the_fields_of_the_contract() {
    let run = check(rollout("120"));
    let [finding] = &run.findings()[..] else { panic!("{run:#?}") };
    assert_eq!(run.code, 1);
    let object = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "namespace": null, "name": "checkout"});
    assert_eq!(finding["object"], object);
    assert_eq!(finding["path"], "/spec/strategy/canary/steps/0/setWeight");
    assert_eq!(
        (&finding["file"], &finding["line"], &finding["column"]),
        (&json!("app.yaml"), &json!(22), &json!(11))
    );
    assert_eq!(check(rollout("20")).code, 0);
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    let text = rollout("120").replace("Go slowly.", "Lentement, s'il vous pla\u{ee}t \u{1f424}");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let clean = check(&text).stdout;
    for variant in [
        text.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        text.trim_end().as_bytes().to_vec(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(check(variant).stdout, clean);
    }
    assert_eq!(faults(&check(&text)), [WEIGHT_LINE]);
}

#[test]
fn empty_documents_and_comments_are_passed_over() {
    for before in
        ["---\n# Source: chart/templates/empty.yaml\n---\n\n--- # next\n", "%YAML 1.1\n---\n", "null\n---\n"]
    {
        let run = check(format!("{before}{}...\n---\n", rollout("120")));
        assert_eq!((faults(&run), run.stderr), (vec![before.lines().count() + WEIGHT_LINE], String::new()));
    }
    assert!(check("# nothing here\n").stderr.contains("no Kubernetes object"));
}

#[test]
fn scalars_anchors_and_merges_read_as_in_kubectl() {
    let with_step = |step: &str| rollout("0").replace("setWeight: 0", step);
    for (step, is_fault) in [
        ("setWeight: 0144", false),
        ("setWeight: 0145", true),
        ("setWeight: 1_01", true),
        ("{setWeight: 120, setWeight: 20}", false),
        ("{<<: {setWeight: 120}, setWeight: 20}", false),
        ("{setWeight: 20, <<: {setWeight: 120}}", true),
        ("<<: [{setWeight: 20}, {setWeight: 120}]", false),
    ] {
        assert_eq!(faults(&check(with_step(step))).len(), usize::from(is_fault), "{step}");
    }
    let aliased = with_step("&step {setWeight: 120}\n        - *step");
    assert_eq!(faults(&check(aliased)).len(), 2);
    assert_eq!(check(rollout("20").replace("Abort: true", "Abort: yes")).problems(), Vec::<Value>::new());
}

#[test]
fn json_streams_and_lists_are_read() {
    let object = rollout_json();
    let pretty = format!("{object:#}").replace("  ", "\t").replace('\u{1f424}', "\\ud83d\\udc24");
    let line = pretty.lines().position(|line| line.contains("setWeight")).unwrap() + 1;
    assert_eq!(faults(&check(&pretty)), [line]);
    assert_eq!(faults(&check(format!("{object}\n{object}\n"))), [1, 2]);
    assert_eq!(faults(&check(format!("{object}\n---\n{object}\n"))), [1, 3]);

    let list = json!({"apiVersion": "v1", "kind": "List", "items": [object, object]});
    assert_eq!(faults(&check(list.to_string())), [1, 1]);
    let item = json!({"metadata": object["metadata"], "spec": object["spec"]});
    let typed = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "RolloutList", "items": [item]});
    assert_eq!(faults(&check(typed.to_string())), [1]);
}

#[test]
fn standard_input_is_read() {
    let run = run(&mut Sandbox::with(&[]).command("check - --format json"), &rollout("120"));
    assert_eq!(run.findings()[0]["file"], "<stdin>");
}

#[test]
fn broken_input_is_named_with_its_line_and_cause() {
    for (content, expected) in [
        (&b"a: 1\nb: [1, 2\nc: 3\n"[..], "app.yaml:3:"),
        (b"a:\n\tb: 1\n", "indented with a tab"),
        (b"a: 1\nb: *nowhere\n", "app.yaml:2:4"),
        (b"a: 1\nb: caf\xe9\n", "app.yaml:2: this line is neither UTF-8 nor UTF-16"),
        (b"a: 1\n\0b: 2\n", "app.yaml:2:1: there is a NUL"),
        (b"{\"kind\": \"A\"}\n{\"kind\": }\n", "app.yaml:2:10: invalid JSON"),
        (b"a: 1\r---\rb: 2\r", "bare CR"),
        (b"replicaCount: 2\n", "app.yaml:1:1: not a Kubernetes object"),
        (b"apiVersion: v1\n", "it has no `kind`"),
        (b"apiVersion:\xc2\xa0v1\nkind: A\n", "a no-break space"),
        (b"apiVersion: v1\nkind: List\nitems:\n  kind: A\n", "app.yaml:4:3: `items` is not a list"),
        (b"apiVersion: v1\nkind: A\nmetadata:\n  namespace: 2024\n", ":4:14: `metadata.namespace` is not a"),
        (b"apiVersion: v1\nkind: A\nmetadata: {name: no}\n", "`metadata.name` is not a string; quote it"),
        (b"apiVersion: v1\nkind: Secret\nstringData:\n  p: {x}\n", ":4:3: this value of a Secret is not a"),
        (b"kind: A\nreplicas: {{ .Values.replicas }}\n", "unrendered template"),
    ] {
        let run = check(content);
        assert!(run.code == 2 && run.stderr.contains(expected), "{expected}: {run:#?}");
    }
    assert!(Sandbox::with(&[]).run("check missing.yaml").stderr.contains("cannot read missing.yaml"));
}

#[test]
fn a_broken_file_or_document_does_not_stop_the_others() {
    let half_broken = format!("a: [\n---\n{}", rollout("120"));
    let sandbox = Sandbox::with(&[("a.yaml", "a: ["), ("b.yaml", &rollout("120")), ("c.yaml", &half_broken)]);
    let run = sandbox.run("check . --format json");
    assert_eq!((run.code, faults(&run)), (2, vec![WEIGHT_LINE, WEIGHT_LINE + 2]));
}

#[test]
fn a_folder_gives_only_its_manifests() {
    let faulty = rollout("120");
    let sandbox = Sandbox::with(&[
        ("apps/UPPER.YML", &faulty),
        ("apps/gr\u{fc}\u{df}e.yaml", &faulty),
        ("apps/notes.txt", &faulty),
        ("build/out.yaml", &faulty),
        (".gitignore", "build/\n"),
        ("values.yaml", "replicaCount: 2\n"),
        ("playbook.yml", "- hosts: all\n"),
        ("tsconfig.json", "{\n  // strict\n  \"strict\": true,\n  \"a\": \"b\" \"c\"}\n"),
        ("template.yaml", "{{- if .Values.enabled }}\nkind: A\n{{- end }}\n"),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", sandbox.path().join("apps/loop")).unwrap();
    let run = sandbox.run("check . apps/UPPER.YML --format json");
    let files: Vec<_> = run.findings().iter().map(|finding| finding["file"].clone()).collect();
    assert_eq!((run.code, files), (1, vec![json!("apps/UPPER.YML"), json!("apps/gr\u{fc}\u{df}e.yaml")]));
}

fn in_a_folder(data: &str) -> Run {
    Sandbox::with(&[("a.yaml", &format!("apiVersion: v1\nkind: ConfigMap\ndata:\n{data}\n"))]).run("check .")
}

#[test]
fn a_template_for_another_program_does_not_excuse_a_syntax_error() {
    for data in [
        "  text: '{{ $labels.pod }} is down'\n  broken: [",
        "  text: 'value: {{ .Value }}'\n  broken: [",
        "  text: {{ $labels.pod }} is down",
        "  # image: {{ .Values.image }}\n  broken: [",
        "  broken: a: b # {{ .Values.image }}",
        "  text: |-\n    {{- range .Alerts }}\n\n    name: {{ .Name }}\n  broken: [",
        "  texts:\n  - |\n    {{ .Name }}\n  broken: [",
        "  text: {{args.name}}",
    ] {
        let run = in_a_folder(data);
        assert!(run.code == 2 && !run.stderr.contains("unrendered"), "{data}: {run:#?}");
    }
}

#[test]
fn an_unrendered_template_in_a_folder_is_named_as_skipped() {
    for data in [
        "    {{- include \"labels\" . }}",
        "  a: {{ required \"why\" .Values.a }}",
        "  a: {{ printf \"%s\" .Release.Name }}",
        "  a: |\n{{ .Files.Get \"a\" | indent 4 }}",
        "  - a: |\n      text\n    b: {{ .Values.b }}",
        "  a: \"{{ .Values.a | default \"x\" }}\"",
        "  a: b\n---\n{{ $name := 1 }}\nkind: {{ $name }}",
    ] {
        let run = in_a_folder(data);
        assert!(
            run.stdout.contains("skipped a.yaml") && run.stdout.contains("unrendered template"),
            "{data}: {run:#?}"
        );
    }
}

#[test]
fn standard_input_cannot_be_two_inputs() {
    let run = run(&mut Sandbox::with(&[]).command("check - --live -"), &rollout("120"));
    assert!(run.code == 2 && run.stderr.contains("only one input"), "{run:#?}");
}
