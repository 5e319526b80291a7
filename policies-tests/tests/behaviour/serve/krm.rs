//! The KRM function, against its specification.

use policies_tests::{Run, rollguard, run};
use serde_json::{Value, json};

use policies_tests::serve::objects::*;

fn krm(input: &str) -> Run {
    run(&mut rollguard(["krm"]), input)
}

fn list(items: Value) -> Value {
    json!({"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": items})
}

#[test]
fn a_sound_or_empty_list_comes_back_byte_for_byte() {
    for input in [list(json!(release())), list(json!([]))] {
        let run = krm(&input.to_string());
        assert_eq!((run.code, run.stdout, run.stderr.as_str()), (0, input.to_string(), ""));
    }
}

#[test]
fn yaml_keeps_its_comments_and_gains_results() {
    let input = format!(
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n# The shop's route.\n- {}\n",
        route(-25)
    );
    let run = krm(&input);
    assert_eq!(run.code, 1);
    assert!(run.stdout.strip_prefix(&input).unwrap().starts_with("results:\n"), "{run:?}");
    assert!(run.stderr.starts_with(&format!("error: {BAD_WEIGHT}: ")), "{run:?}");
    // A second function in the pipeline can read it, and adds to the results.
    assert_eq!(krm(&run.stdout).json()["results"].as_array().unwrap().len(), 2);
}

#[test]
fn a_result_names_the_object_its_field_and_its_file() {
    let mut faulty = route(-25);
    faulty["metadata"]["annotations"] = json!({"internal.config.kubernetes.io/path": "shop/route.yaml", "internal.config.kubernetes.io/index": "2"});
    let output = krm(&list(json!([faulty])).to_string()).json();
    assert_eq!(output["items"], json!([faulty]));
    let result = &output["results"][0];
    assert_eq!([&result["severity"], &result["field"]["path"]], ["error", "spec.http[0].route[1].weight"]);
    assert_eq!(
        result["resourceRef"],
        json!({"apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "name": "checkout"})
    );
    assert_eq!(result["file"], json!({"path": "shop/route.yaml", "index": 2}));
}

#[test]
fn input_that_it_cannot_use_is_an_error_with_a_cause() {
    let configured = |data: Value| {
        let mut list = list(json!([route(0)]));
        list["functionConfig"] = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": data});
        list.to_string()
    };
    for (input, cause) in [
        (configured(json!({"argoVersion": "latest"})), "not an Argo Rollouts version"),
        (configured(json!({"argo": "1.8"})), "unknown field `argo`"),
        (route(0).to_string(), "not a ResourceList"),
        (format!("{0}\n{0}", list(json!([route(0)]))), "more than one document"),
        ("items: [".to_owned(), "<stdin>:"),
        (String::new(), "empty"),
    ] {
        let run = krm(&input);
        assert!(run.code == 2 && run.stderr.contains(cause), "{cause}: {run:?}");
    }
}

#[test]
fn json_comes_back_with_its_value_and_nothing_that_a_log_obeys() {
    let object = json!({"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "\u{9b}2J ##[error]"}});
    let list = list(json!([object]));
    let run = krm(&list.to_string());
    assert_eq!(run.json(), list);
    assert!(!run.stdout.contains('\u{9b}') && !run.stdout.contains("##"), "{run:#?}");
}
