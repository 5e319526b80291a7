use rollguard_deployers::application_set::Origin;

use crate::{names, run};

#[test]
fn a_list_gives_its_elements_and_where_they_are() {
    let expansion =
        run("list: {elements: [{a: x, values: {b: z}}], elementsYaml: '[{a: w}]'}", "{{a}}-{{ values.b }}");
    assert_eq!(names(&expansion), ["x-z", "w-{{ values.b }}"]);
    let origin = |pointer: &str| [Origin::Element(format!("/spec/generators/0/list/{pointer}"))];
    assert_eq!(expansion.generated[0].parameters, origin("elements/0"));
    assert_eq!(expansion.generated[1].parameters, origin("elementsYaml"));
}

#[test]
fn directories_leave_out_hidden_deeper_and_excluded_folders() {
    let all = "git: {repoURL: here, directories: [{path: 'apps/**'}]}";
    assert_eq!(names(&run(all, "{{path[0]}} {{path.basenameNormalized}}")), ["apps cart-v2", "apps pay"]);
    let some = "git: {repoURL: here, pathParamPrefix: p, values: {v: '{{.p.path.basename}}!'},
        directories: [{path: apps/C*, exclude: true}, {path: apps/*}]}";
    assert_eq!(
        names(&run(some, "{{.p.path.path}} {{index .p.path.segments 0}} {{.values.v}}")),
        ["apps/pay apps pay!"]
    );
}

#[test]
fn files_are_matched_as_git_matches_them() {
    let expansion =
        run("git: {repoURL: here, files: [{path: 'apps/*/config.yaml'}]}", "{{.path.basename}} {{.team}}");
    assert_eq!(names(&expansion), ["Cart_v2 shop", "pay bank", "pay audit", "old <no value>"]);
    let file = Origin::File { url: "here".into(), path: "apps/pay/config.yaml".into() };
    assert_eq!(expansion.generated[2].parameters, [file]);
    let some = "git: {repoURL: here, files: [{path: '**/*.yaml'}, {path: apps/pay, exclude: true}]}";
    assert_eq!(
        names(&run(some, "{{image.tag}} {{regions.1.region}} {{path.filename}}")),
        ["7 us config.yaml"]
    );
}

#[test]
fn a_matrix_fills_in_its_second_generator() {
    let regions = "matrix: {generators: [{git: {repoURL: here, files: [{path: 'apps/C*.yaml'}]}},
        {list: {elementsYaml: '{{ .regions | toJson }}'}}]}";
    let expansion = run(regions, "{{.team}}-{{.region}}");
    assert_eq!(names(&expansion), ["shop-eu", "shop-us"]);
    assert!(matches!(expansion.generated[0].parameters[..], [Origin::File { .. }, Origin::Element(_)]));
    let values = "matrix: {generators: [{list: {elements: [{env: dev, name: first}]}},
        {clusters: {selector: {matchLabels: {env: '{{.env}}'}}, values: {a: '{{.env}}', b: '{{.server}}'}}}]}";
    assert_eq!(
        names(&run(values, "{{.name}} {{.values.a}} {{.values.b}}")),
        ["first dev https://dev.example"]
    );
}

#[test]
fn a_merge_overrides_only_the_first_generators_elements() {
    let merge = "merge: {mergeKeys: [k], generators: [
        {list: {elements: [{k: a, values: {x: '1', z: '1'}}, {k: b, values: {x: '1', z: '1'}}]}},
        {list: {elements: [{k: c}, {k: b, values: {x: '2'}}]}}]}";
    assert_eq!(names(&run(merge, "{{.k}}{{.values.x}}{{.values.z}}")), ["a11", "b21"]);
    assert_eq!(names(&run(merge, "{{k}}{{values.x}}{{values.z}}")), ["a11", "b21"]);
}

#[test]
fn selectors_filter_clusters_and_elements() {
    let remote = "clusters: {selector: {matchLabels: {argocd.argoproj.io/secret-type: cluster}}}";
    assert_eq!(
        names(&run(remote, "{{nameNormalized}} {{metadata.labels.env}}")),
        ["prod-eu prod", "dev dev"]
    );
    let filtered = "{clusters: {}, selector: {matchExpressions: [{key: metadata.labels.env, operator: NotIn, values: [dev]}]}}";
    assert_eq!(names(&run(filtered, "{{.name}}")), ["in-cluster", "Prod_EU"]);
    assert_eq!(names(&run("clusters: {flatList: true}", "{{.clusters | len}}")), ["3"]);
}

#[test]
fn what_cannot_be_generated_is_skipped_with_the_reason() {
    let list = "{list: {elements: [{a: x}]}}";
    for (generator, pointer, reason) in [
        ("pullRequest: {}".into(), "", "`[generators]` in rollguard.toml"),
        ("git: {repoURL: there}".into(), "", "`[sources]` in rollguard.toml"),
        (format!("matrix: {{generators: [{list}, {{plugin: {{}}}}]}}"), "/matrix/generators/1", "`plugin`"),
        (format!("matrix: {{generators: [{list}]}}"), "/matrix", "exactly two"),
        (
            format!("matrix: {{generators: [{list}, {}]}}", list.replace('x', "z")),
            "/matrix",
            "different values",
        ),
        (
            format!("merge: {{mergeKeys: [k], generators: [{{clusters: {{}}}}, {list}]}}"),
            "/merge/generators/0",
            "same",
        ),
        ("list: {elements: [{a: 1}]}".into(), "", "must be a string"),
        ("list: {elements: [{a: x}, {a: x}]}".into(), "", "named `x`"),
        ("lists: {}".into(), "", "not a known generator"),
        ("[1]".into(), "", "exactly one"),
    ] {
        let skipped = run(&generator, "{{a}}").skipped;
        assert_eq!(skipped.len(), 1, "{generator}");
        assert_eq!(skipped[0].pointer, format!("/spec/generators/0{pointer}"));
        assert!(skipped[0].reason.contains(reason), "{skipped:?}");
    }
}
