//! Predictions of random applies, against the API server's own dry run.
//!
//! `ROLLGUARD_SEED` and `ROLLGUARD_EDITS` choose another run, and `--nocapture` prints its score.

mod edits;
mod judge;
mod specimens;

use std::collections::BTreeMap;
use std::env;

use fastrand::Rng;
use policies_tests::cluster::{Api, Cluster, Refusal};
use serde_json::{Value, json};

use judge::{Judge, Trial};
use specimens::{Specimen, Specimens};

const MANAGER: &str = "ci";
const EDITS_PER_OBJECT: usize = 6;

/// The disagreements that are known: words that the report of one holds, and why it cannot be helped.
const EXCEPTIONS: &[(&str, &str)] = &[];

#[test]
fn server_side_predictions_agree_with_the_dry_run() {
    let cluster = Cluster::shared();
    let (api, specimens, judge) = (cluster.api(), Specimens::install(&cluster), Judge::new());
    let (mut rng, wanted) = (Rng::with_seed(setting("ROLLGUARD_SEED", 1)), setting("ROLLGUARD_EDITS", 2000));
    let mut score = Score::default();
    for (number, specimen) in specimens.all().iter().cycle().enumerate() {
        if score.total() >= wanted {
            break;
        }
        // Each object has its own stream, so that a race with a controller cannot shift the others.
        let rng = &mut rng.fork();
        let manifest = create(api, specimen, number, rng);
        let _volume = specimens.bind_if_claim(&manifest, rng);
        for _ in 0..rng.usize(..3) {
            interfere(api, specimen, &manifest, rng);
        }
        for _ in 0..EDITS_PER_OBJECT {
            let edited = edits::edited(&manifest, &specimen.variants, rng);
            let attempt = |manifest: &Value| api.dry_run(manifest, MANAGER);
            if let Some(trial) = try_out(api, &edited, Some(MANAGER), attempt) {
                score.add(&trial, judge.disagreement(&trial, &specimen.related));
            }
        }
        delete(api, &manifest);
    }
    assert!(score.by_kind.len() >= 15);
    score.require_agreement();
}

/// Each edit starts kubectl, so there are far fewer of them.
#[test]
fn client_side_predictions_agree_with_kubectl() {
    let cluster = Cluster::shared();
    let (api, specimens, judge) = (cluster.api(), Specimens::install(&cluster), Judge::new());
    let (mut rng, wanted) =
        (Rng::with_seed(setting("ROLLGUARD_SEED", 1)), setting("ROLLGUARD_EDITS", 2000) / 40);
    let kubectl = |manifest: &Value, dry_run: &str| {
        let arguments = ["apply", "--filename=-", "--output=json", "--validate=false", dry_run];
        let answer = cluster.try_kubectl(&arguments, &manifest.to_string());
        answer
            .map(|json| serde_json::from_str(&json).unwrap())
            .map_err(|message| Refusal { code: 422, message })
    };
    let mut score = Score::default();
    for (number, specimen) in specimens.all().iter().cycle().enumerate() {
        if score.total() >= wanted {
            break;
        }
        let rng = &mut rng.fork();
        let manifest = specimen.named(number, rng);
        kubectl(&manifest, "--dry-run=none").unwrap();
        update_by_hand(api, specimen, &manifest, rng);
        for _ in 0..3 {
            let edited = edits::edited(&manifest, &specimen.variants, rng);
            if let Some(trial) = try_out(api, &edited, None, |manifest| kubectl(manifest, "--dry-run=server"))
            {
                score.add(&trial, judge.disagreement(&trial, &specimen.related));
            }
        }
        delete(api, &manifest);
    }
    score.require_agreement();
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Applies a variant of the specimen, edited if the server takes that, and returns the manifest.
fn create(api: &Api, specimen: &Specimen, number: usize, rng: &mut Rng) -> Value {
    let plain = specimen.named(number, rng);
    let edited = edits::edited(&plain, &specimen.variants, rng);
    if api.apply(&edited, MANAGER).is_ok() {
        return edited;
    }
    api.apply(&plain, MANAGER).unwrap();
    plain
}

/// Another manager tries to write to the object, by one method or the other.
fn interfere(api: &Api, specimen: &Specimen, manifest: &Value, rng: &mut Rng) {
    if rng.bool() {
        return update_by_hand(api, specimen, manifest, rng);
    }
    let whole = edits::edited(manifest, &specimen.variants, rng);
    let _ = api.apply(&edits::part_of(&whole, rng), "operator");
}

fn update_by_hand(api: &Api, specimen: &Specimen, manifest: &Value, rng: &mut Rng) {
    let edited = edits::edited(&get(api, manifest), &specimen.variants, rng);
    let path = format!("{}?fieldManager=kubectl-edit", api.path_of(manifest).unwrap());
    let _ = api.request("PUT", &path, "application/json", Some(&edited));
}

/// What the server makes of `manifest`, or `None` if it would not accept it as a new object either.
fn try_out(
    api: &Api,
    manifest: &Value,
    manager: Option<&'static str>,
    attempt: impl Fn(&Value) -> Result<Value, Refusal>,
) -> Option<Trial> {
    let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
    loop {
        let live = get(api, manifest);
        let answer = attempt(manifest);
        // A controller may have written in between.
        if version(&live) != answer.as_ref().map_or_else(|_| version(&get(api, manifest)), version) {
            continue;
        }
        if answer.is_err() {
            let mut fresh = manifest.clone();
            fresh["metadata"]["name"] =
                json!(format!("{}-new", manifest["metadata"]["name"].as_str().unwrap()));
            attempt(&fresh).ok()?;
        }
        return Some(Trial { manifest: manifest.clone(), live, manager, answer });
    }
}

fn get(api: &Api, manifest: &Value) -> Value {
    api.request("GET", &api.path_of(manifest).unwrap(), "", None).unwrap()
}

fn delete(api: &Api, manifest: &Value) {
    let _ = api.merge(manifest, "test", &json!({"metadata": {"finalizers": null}}));
    let _ = api.request(
        "DELETE",
        &format!("{}?propagationPolicy=Background", api.path_of(manifest).unwrap()),
        "",
        None,
    );
}

#[derive(Default)]
struct Score {
    by_kind: BTreeMap<String, u64>,
    refused: u64,
    disagreements: Vec<String>,
}

impl Score {
    fn add(&mut self, trial: &Trial, disagreement: Option<String>) {
        let kind = trial.manifest["kind"].as_str().unwrap();
        *self.by_kind.entry(kind.to_owned()).or_default() += 1;
        self.refused += u64::from(trial.answer.is_err());
        self.disagreements
            .extend(disagreement.map(|why| format!("{kind}: {why}\n  {}\n  {}", trial.manifest, trial.live)));
    }

    fn total(&self) -> u64 {
        self.by_kind.values().sum()
    }

    /// Every prediction must be right, but for the [`EXCEPTIONS`].
    fn require_agreement(&self) {
        let (total, wrong) = (self.total(), self.disagreements.len() as u64);
        let (kinds, refused) = (self.by_kind.len(), self.refused);
        println!("{} of {total} edits to {kinds} kinds agree; {refused} were refused", total - wrong);
        let is_known = |report: &&String| EXCEPTIONS.iter().any(|(words, _)| report.contains(words));
        let unknown: Vec<_> = self.disagreements.iter().filter(|report| !is_known(report)).cloned().collect();
        assert!(unknown.is_empty(), "{}", unknown.join("\n"));
    }
}
