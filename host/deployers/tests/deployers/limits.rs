use serde_json::json;

use crate::{expand_spec, go, names, run};

#[test]
fn ten_thousand_applications_are_the_most() {
    let list = |key: &str, count: usize| json!({"list": {"elements": (0..count).map(|i| json!({key: i.to_string()})).collect::<Vec<_>>()}});
    let matrix = |rows| json!({"matrix": {"generators": [list("a", rows), list("b", 100)]}}).to_string();
    assert_eq!(names(&run(&matrix(100), "{{.a}}-{{.b}}")).len(), 10_000);
    let too_many = run(&matrix(101), "{{.a}}-{{.b}}");
    assert_eq!(too_many.generated, []);
    assert_eq!(too_many.skipped[0].reason, "the set generates more than 10000 Applications");
}

#[test]
fn a_template_cannot_take_all_memory_time_or_stack() {
    let twice = r#"{{define "t"}}{{if .}}{{template "t" rest .}}{{template "t" rest .}}{{end}}{{end}}"#;
    for (template, reason) in [
        ("{{range 999999999}}{{end}}".into(), "loops too many times"),
        ("{{$x := .s}}{{range 99}}{{$x = print $x $x}}{{end}}".into(), "too large"),
        ("{{$x := .l}}{{range 50}}{{$x = list $x $x}}{{end}}".into(), "too large"),
        ("{{$x := .l}}{{range 9999}}{{$x = list $x}}{{end}}".into(), "too deeply"),
        ("{{$x := repeat 99999 .s}}{{range 99}}{{$x}}{{end}}".into(), "too large"),
        ("{{repeat 99999999999 .s}}".into(), "too large"),
        (r#"{{printf (repeat 99999 "%60000[1]s") .s}}"#.into(), "too large"),
        ("{{div 1 0}}".into(), "out of range"),
        (format!(r#"{twice}{{{{template "t" until 40}}}}"#), "too much work"),
        (r#"{{define "t"}}{{template "t"}}{{end}}{{template "t"}}"#.into(), "recursion"),
        (format!("{{{{{}1{}}}}}", "(".repeat(9999), ")".repeat(9999)), "depth"),
        (format!("{{{{if 0}}}}{}{{{{end}}}}", "{{else if 0}}".repeat(9999)), "too many"),
    ] {
        let error = go(&template).unwrap_err();
        assert!(error.contains(reason), "{template:.80}: {error}");
    }
}

#[test]
fn the_deepest_template_allowed_fits_a_threads_stack() {
    let chain = "{{else if 0}}".repeat(100);
    let (open, close) = ("(print ".repeat(95), ")".repeat(95));
    let deepest = format!("{{{{if 0}}}}{chain}{{{{else}}}}{{{{{open}1{close}}}}}{{{{end}}}}");
    assert_eq!(go(&deepest).as_deref(), Ok("1"));
    let recursive = format!(
        r#"{{{{define "t"}}}}{{{{{open}1{close}}}}}{{{{template "t"}}}}{{{{end}}}}{{{{template "t"}}}}"#
    );
    assert!(go(&recursive).unwrap_err().contains("recursion"));
}

#[test]
fn fields_of_the_wrong_type_do_not_panic() {
    for odd in [json!(null), json!(1), json!("{{"), json!([[]]), json!({"metadata": 1, "spec": []})] {
        let generators =
            json!([odd, {"list": {"elements": [{}], "template": odd}}, {"git": odd}, {"merge": odd}]);
        let expansion =
            expand_spec(json!({"generators": generators, "template": odd, "templatePatch": "spec: 1"}));
        assert_eq!((expansion.generated.len(), expansion.skipped.len()), (0, 4), "{odd}");
    }
}
