use crate::{expand_spec, go, yaml};

#[test]
fn the_generators_template_and_the_patch_shape_the_application() {
    let expansion = expand_spec(yaml(
        r#"
goTemplate: true
goTemplateOptions: [missingkey=error]
generators:
- list:
    elements: [{app: cart, files: [a.yaml]}, {app: pay}]
    template: {metadata: {}, spec: {project: '', source: {path: 'own/{{.app}}'}}}
template:
  metadata: {name: '{{.app}}', namespace: other, labels: {'{{.app}}': x}}
  spec: {project: shop, source: {repoURL: here, path: base}, syncPolicy: {automated: {}}}
templatePatch: |
  spec:
    project: admin
    syncPolicy: null
    source:
      helm:
        valueFiles: {{- .files | toYaml | nindent 6 }}
"#,
    ));
    let expected = "{apiVersion: argoproj.io/v1alpha1, kind: Application,
        metadata: {name: cart, namespace: argocd, labels: {cart: x}},
        spec: {project: shop, source: {repoURL: here, path: own/cart, helm: {valueFiles: [a.yaml]}}}}";
    assert_eq!(expansion.generated.iter().map(|g| &g.application).collect::<Vec<_>>(), [&yaml(expected)]);
    assert_eq!(expansion.skipped[0].reason, "the template uses `files`, which an element lacks");
}

#[test]
fn functions_give_what_argo_cd_gives() {
    for (template, expected) in [
        ("{{.n}} {{.none}} {{add .n 1}} {{toJson .big}}", "3 <no value> 4 1000000"),
        ("{{normalize .s}} {{slugify .s}}", "feat-my-app.v2 feat-my-app-v2"),
        ("{{slugify 9 .s}} {{slugify 9 false .s}}", "feat-my feat-my-a"),
        (r#"{{.s | lower | replace "/" "-" | trunc 5 | trimSuffix "-" | quote}}"#, r#""feat""#),
        ("{{trunc -2 .s}} {{substr 1 3 .s}} {{base .s}} {{dir .s}} {{ext .s}}", "v2 ea My_App.v2 Feat .v2"),
        (r#"{{.none | default "d"}} {{ternary 1 2 (empty .l)}} {{title "a b-c"}}"#, "d 2 A B-C"),
        (r#"{{dig "m" "k" "d" .}} {{dig "m" "z" "d" .}} {{hasKey .m "k"}} {{has "a" .l}}"#, "v d true true"),
        (
            r#"{{.l | uniq | sortAlpha | join ","}} {{(split "/" .s)._0}} {{splitList "." .s | last}}"#,
            "a,b Feat v2",
        ),
        (r#"{{regexReplaceAll "^(\\w+)/.*" .s "${1}!"}} {{printf "%s-%03d" .m.k 7}}"#, "Feat! v-007"),
        (r#"{{(merge (dict "k" 1) .m).k}} {{(mergeOverwrite (dict "k" 1) .m).k}}"#, "1 v"),
        ("{{toYaml .m}}", "in:\n  x:\n  - 1\n  - \"no\"\nk: v"),
        (r#"{{(fromYaml "a: b").a}}{{fromYamlArray "[c]" | first}} {{b64enc "hi" | b64dec}}"#, "bc hi"),
        ("{{range $i, $v := .l}}{{if eq $i 2}}{{break}}{{end}}{{$v}}{{end}}", "ba"),
        (r#"{{define "t"}}<{{.}}>{{end}}{{template "t" .m.k}}{{or .m.k (fail "no")}}"#, "<v>v"),
    ] {
        assert_eq!(go(template).as_deref(), Ok(expected), "{template}");
    }
}

#[test]
fn an_unknown_function_is_named() {
    for name in ["env", "expandenv", "getHostByName", "set"] {
        let expected = format!("the template function `{name}` is not supported");
        assert_eq!(go(&format!("{{{{ {name} .s }}}}")), Err(expected));
    }
}
