//! The rules' fixtures against the policy's sources, with no component to build first.
//!
//! `RULE` narrows the run to the rules whose id holds it. `scripts/test-rule` sets it.

use policies_tests::fixtures::{self, Fixture};
use rollguard::check::{Checker, Config};
use rollguard::validate::{Edit, Finding, Location, Reference, Request, Rule, Severity, Target};
use rollguard::{Error, InvalidInput, Limits, Setting, manifests};
use rollguard_engine::check::Validator;
use rollguard_engine::{Live, report};
use rollguard_policy::api::{self, validate as native};
use rollguard_policy::validate;

/// The first line of a finding says only what is wrong. Reasons follow `, so ` or `; `.
const MOST_WORDS_IN_A_FAULT: usize = 20;

#[test]
fn every_fixture_gives_its_findings() {
    let wanted = std::env::var("RULE").unwrap_or_default();
    let chosen: Vec<_> =
        fixtures::all().into_iter().filter(|fixture| fixture.rule.contains(&wanted)).collect();
    assert!(!chosen.is_empty(), "no fixture is of a rule like `{wanted}`");
    chosen.iter().for_each(run);
}

fn run(fixture: &Fixture) {
    let mut config = Config::default();
    config.argo_version.clone_from(&fixture.argo_version);
    let checker = Checker::on(Native, &config, Limits::default()).unwrap();
    // Some rules go by the file's path, which must not depend on where the repository is.
    std::env::set_current_dir(fixture.path.parent().unwrap()).unwrap();
    let input = manifests::read(&[fixture.path.file_name().unwrap()]);
    let mut live = fixture.live.as_ref().map(|live| Live::Saved(manifests::read(&[live]).manifests));
    let checked = checker.check_over(&input.manifests, live.as_mut(), &|| ()).unwrap();
    assert!(input.errors.is_empty() && checked.errors.is_empty(), "{:?} {:?}", input.errors, checked.errors);
    for found in &checked.diagnostics {
        let (fault, _) = report::fault_and_reasons(&found.message);
        assert!(fault.split(' ').count() <= MOST_WORDS_IN_A_FAULT, "{}: too long: {fault}", found.rule);
    }
    let mut document = serde_json::to_value(report::json(&checked, None)).unwrap();
    fixture.verify(serde_json::from_value(document["findings"].take()).unwrap());
}

/// The policy's crate in the component's place. The two sides generate the same records from the WIT.
struct Native;

impl Validator for Native {
    fn rules(&self) -> Result<Vec<Rule>, Error> {
        let rule = |native::Rule { id, severity: level, summary, explanation }| Rule {
            id,
            severity: severity(level),
            summary,
            explanation,
        };
        Ok(validate::rules().into_iter().map(rule).collect())
    }

    fn references(&self, subject: &str, given: &[Setting]) -> Result<Vec<Reference>, Error> {
        let target =
            |native::Target { group, kind, namespace, name }| Target { group, kind, namespace, name };
        let reference = |of: native::Reference| Reference {
            target: target(of.target),
            referring_to: of.referring_to.map(target),
            follow: of.follow,
        };
        Ok(validate::references(subject, &settings(given))
            .map_err(refusal)?
            .into_iter()
            .map(reference)
            .collect())
    }

    fn check(&self, request: &Request) -> Result<Vec<Finding>, Error> {
        let Request { subject, previous, related, settings: given } = request.clone();
        let request = native::Request { subject, previous, related, settings: settings(&given) };
        let location = |native::Location { object, path, label }| Location { object, path, label };
        let edit = |native::Edit { object, operation, path, value }| Edit { object, operation, path, value };
        let finding = |of: native::Finding| Finding {
            rule: of.rule,
            severity: severity(of.severity),
            message: of.message,
            help: of.help,
            location: location(of.location),
            related: of.related.into_iter().map(location).collect(),
            fix: of.fix.into_iter().map(edit).collect(),
        };
        Ok(validate::check(&request).map_err(refusal)?.into_iter().map(finding).collect())
    }
}

/// With the opt-in rules on, since they have fixtures too.
fn settings(given: &[Setting]) -> Vec<api::Setting> {
    let all = given.iter().cloned().chain([Setting::new("enable", "pedantic")]);
    all.map(|Setting { name, value }| api::Setting { name, value }).collect()
}

fn severity(level: native::Severity) -> Severity {
    match level {
        native::Severity::Note => Severity::Note,
        native::Severity::Warning => Severity::Warning,
        native::Severity::Error => Severity::Error,
    }
}

fn refusal(input: api::InvalidInput) -> Error {
    InvalidInput { message: input.message, object: None, path: input.path }.into()
}
