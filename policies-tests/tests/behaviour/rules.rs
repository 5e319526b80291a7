//! Every rule against its fixtures in `fixtures/rules/<family>/<name>[.variant].yaml`.
//!
//! `#~` ends each line at which the rule must report, and it may report nowhere else. A first line
//! of `# args: ...` adds flags, and a sibling `.live.yaml` is passed as `--live`.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use policies_tests::{entries_of, repository, rollguard, run};
use rollguard::Policy;
use serde_json::Value;

const FIXTURES: &str = "policies-tests/fixtures/rules";

macro_rules! families {
    ($($family:ident),* $(,)?) => {
        const FAMILIES: &[&str] = &[$(stringify!($family)),*];
        $(
            #[test]
            fn $family() {
                check_family(stringify!($family));
            }
        )*
    };
}

families! {
    alb,
    ambassador,
    analysis,
    apisix,
    appmesh,
    capacity,
    conflict,
    experiment,
    flagger,
    gateway,
    ignore,
    istio,
    nginx,
    progress,
    reference,
    rollout,
    routing,
    service,
    smi,
    traefik,
    update,
    weight,
}

#[test]
fn every_rule_has_a_fixture() {
    for rule in Policy::new().unwrap().rules().unwrap() {
        assert!(
            FAMILIES.contains(&rule.id.split('/').next().unwrap()),
            "add the family of {} above",
            rule.id
        );
        let fixture = fs::read_to_string(repository(FIXTURES).join(format!("{}.yaml", rule.id)));
        assert!(fixture.is_ok_and(|text| text.contains("#~")), "{} has no fixture with a finding", rule.id);
    }
}

fn check_family(family: &str) {
    let folder = repository(FIXTURES).join(family);
    let known = Policy::new().unwrap().rules().unwrap();
    let mut misplaced = String::new();
    for path in entries_of(&folder) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let Some(stem) = name.strip_suffix(".yaml").filter(|stem| !stem.ends_with(".live")) else { continue };
        let rule = format!("{family}/{}", stem.split('.').next().unwrap());
        assert!(known.iter().any(|known| known.id == rule), "{name} is a fixture of no rule");

        let text = fs::read_to_string(&path).unwrap();
        let findings = findings_of(&rule, &folder, stem, &text);
        let marked =
            text.lines().zip(1_u64..).flat_map(|(line, number)| line.matches("#~").map(move |_| number));
        let expected: Vec<_> = marked.collect();
        let reported: Vec<_> = findings.iter().map(|finding| finding["line"].as_u64().unwrap()).collect();
        let messages: String = findings.iter().map(describe).collect();
        if reported != expected {
            writeln!(misplaced, "{name}: expected lines {expected:?}, found {reported:?}\n{messages}")
                .unwrap();
        } else if !findings.is_empty() {
            let mut settings = insta::Settings::clone_current();
            settings.set_snapshot_path(&folder);
            settings.set_prepend_module_to_snapshot(false);
            settings.set_omit_expression(true);
            settings.bind(|| insta::assert_snapshot!(stem, messages));
        }
    }
    assert!(misplaced.is_empty(), "{misplaced}");
}

fn findings_of(rule: &str, folder: &Path, stem: &str, text: &str) -> Vec<Value> {
    let mut command = rollguard(["check", &format!("{stem}.yaml"), "--format", "json"]);
    let flags = text.lines().next().and_then(|line| line.strip_prefix("# args:"));
    command.current_dir(folder).args(flags.unwrap_or_default().split_whitespace());
    let live = format!("{stem}.live.yaml");
    if folder.join(&live).exists() {
        command.args(["--live", &live]);
    }
    let run = run(&mut command, "");
    assert!(run.code != 2, "{stem}: {}", run.stderr);
    run.findings().into_iter().filter(|finding| finding["rule"] == rule).collect()
}

fn describe(finding: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut words =
        format!("{}: {}: {}\n", finding["line"], text(&finding["severity"]), text(&finding["message"]));
    for place in finding["related"].as_array().unwrap() {
        writeln!(words, "    see {}: {}", place["line"], text(&place["label"])).unwrap();
    }
    let fixable = if finding["fixable"] == true { " (fixable)" } else { "" };
    writeln!(words, "    help: {}{fixable}", text(&finding["help"])).unwrap();
    words
}
