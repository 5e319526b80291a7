//! Every rule against its fixtures, through the binary and the real component.

use policies_tests::fixtures::{self, Fixture};
use policies_tests::{rollguard, run};
use rollguard::Policy;

#[test]
fn every_rule_has_a_fixture_and_every_fixture_a_rule() {
    let (rules, fixtures) = (Policy::new().unwrap().rules().unwrap(), fixtures::all());
    // One file cannot show what a build did. `policy/tests/deployed.rs` gives those rules their settings.
    // Nor can it show what a controller has registered: `policy/tests/controllers/` does.
    let needs_settings = |id: &str| id.starts_with("kustomize/") || id == "reference/plugin-not-registered";
    for rule in rules.iter().filter(|rule| !needs_settings(&rule.id)) {
        let finds = |fixture: &Fixture| fixture.rule == rule.id && !fixture.marked.is_empty();
        assert!(fixtures.iter().any(finds), "{} has no fixture with a finding", rule.id);
    }
    for fixture in &fixtures {
        assert!(rules.iter().any(|rule| rule.id == fixture.rule), "{} is of no rule", fixture.path.display());
    }
}

#[test]
fn every_fixture_gives_its_findings() {
    for fixture in fixtures::all() {
        let mut command = rollguard(["check", "--format=json", "--enable=pedantic"]);
        command.arg(fixture.path.file_name().unwrap()).current_dir(fixture.path.parent().unwrap());
        command.args(fixture.argo_version.iter().map(|version| format!("--argo-version={version}")));
        command.args(fixture.live.iter().map(|live| format!("--live={}", live.display())));
        let run = run(&mut command, "");
        assert!(run.code != 2, "{}: {}", fixture.path.display(), run.stderr);
        fixture.verify(run.findings());
    }
}
