//! A short seeded fuzz run: no garbled text makes one of our own readers panic.

use fastrand::Rng;
use policies_tests::bundles::{bundles_below, pointers};
use policies_tests::gitops::{application, flux_kustomization};
use policies_tests::{Sandbox, repository, run};
use rollguard::{Error, Policy, validate};
use serde_json::Value;

/// What means something to one reader or another.
const PIECES: &str =
    r#"{{ }} ${ } [ ] ( ) . .. , = : \ " ' | * & ! - / % # é 0 -1 1e999 99999999999999999999 $ <<"#;

fn garble(text: &str, random: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.u8(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..3));
        let piece = random.choice(Vec::from_iter(PIECES.split(' ').chain(["", " ", "\t"]))).unwrap();
        text.replace_range(start..end, piece);
    }
    text
}

/// Each has one place, `TEXT`, and these texts for it.
fn deployers() -> Vec<(String, &'static [&'static str])> {
    let set = |is_go: bool| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: NAME}}\nspec:\n  goTemplate: {is_go}\n  \
             generators: [{{list: {{elements: [{{a: b, l: [1, 2]}}]}}}}]\n  \
             template: {{metadata: {{name: NAME}}, spec: {{source: {{path: TEXT}}}}}}\n"
        )
    };
    let flux = |more| flux_kustomization("NAME", "plain", more);
    vec![
        (
            application("NAME", "path: chart, helm: {parameters: [{name: TEXT, value: '1'}]}", ""),
            &["a.b[1].c", r"a\.b"],
        ),
        (
            application("NAME", "path: chart, helm: {parameters: [{name: a, value: TEXT}]}", ""),
            &["{1,2}", "${ARGOCD_APP_NAME}"],
        ),
        (application("NAME", "path: chart, helm: {values: TEXT}", ""), &["a: &x {b: [1]}\nc: {<<: *x}"]),
        (application("NAME", "path: chart, helm: {valueFiles: [TEXT]}", ""), &["$values/a/../values.yaml"]),
        (application("NAME", "path: plain, directory: {include: TEXT}", ""), &["{a,b}/*.y[a]ml"]),
        (application("NAME", "path: plain, kustomize: {images: [TEXT]}", ""), &["a=b:1@sha256:0"]),
        (flux("postBuild: {substitute: {a: TEXT}}"), &["${a:=b}", "${a/b/c}${a:1:2}"]),
        (set(false), &["{{a}}/{{ l }}"]),
        (
            set(true),
            &[
                r#"{{ .a | trunc 1 | printf "%s" }}{{ index .l 1 }}"#,
                "{{ range .l }}{{ substr 0 . $.a }}{{ end }}",
            ],
        ),
    ]
}

#[test]
fn in_applications_and_their_values() {
    let mut random = Rng::with_seed(18);
    for _ in 0..12 {
        let sandbox =
            Sandbox::with(&[("plain/a.yaml", "{apiVersion: v1, kind: Service, metadata: {name: '${a}'}}")]);
        let sandbox = sandbox.with_chart("chart");
        for (number, (file, texts)) in deployers().into_iter().cycle().take(180).enumerate() {
            let text = Value::from(garble(random.choice(texts).unwrap(), &mut random)).to_string();
            let file = file.replace("NAME", &format!("app-{number}")).replace("TEXT", &text);
            sandbox.write(
                &format!("apps/{number}.yaml"),
                if number % 4 == 0 { garble(&file, &mut random) } else { file },
            );
        }
        // With no renderer, all the time is in our own code.
        let done = run(sandbox.command("check .").env("PATH", ""), "");
        assert!((0..=2).contains(&done.code) && done.stdout.contains("Checked"), "{}", done.stderr);
    }
}

/// These reach the readers of durations, quantities, selectors, conditions and queries.
#[test]
fn in_the_strings_of_the_fixtures() {
    let (policy, mut random) = (Policy::new().unwrap(), Rng::with_seed(18));
    for bundle in bundles_below(&repository("policies-tests/fixtures/rules")) {
        for object in &bundle.objects {
            for pointer in pointers(object).into_iter().filter(|pointer| pointer.starts_with("/spec/")) {
                let mut altered = object.clone();
                let Some(Value::String(text)) = altered.pointer_mut(&pointer) else { continue };
                if text.chars().all(|c| c.is_alphabetic() || c == '-') {
                    continue;
                }
                *text = garble(text, &mut random);
                let request = validate::Request::new(altered.to_string());
                assert!(matches!(policy.check(&request), Ok(_) | Err(Error::InvalidInput(_))), "{altered}");
            }
        }
    }
}
