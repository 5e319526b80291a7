//! The readers that are written by hand, each beside the library that could take its place.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use policies_tests::repository;
use rollguard_manifests::syntax::tree::{SyntaxError, Tree};
use rollguard_manifests::syntax::{json, yaml};

type Reader = fn(&str) -> Result<Tree, SyntaxError>;

fn compare(criterion: &mut Criterion, format: &str, documents: &[&str], ours: Reader) {
    let mut group = criterion.benchmark_group(format);
    group.throughput(Throughput::Elements(documents.len() as u64));
    // JSON is YAML too, and no JSON library says where each value is.
    for (name, read) in [("ours", ours), ("library", yaml::parse)] {
        group.bench_function(name, |bench| {
            bench.iter(|| documents.iter().filter(|text| read(text).is_ok()).count())
        });
    }
}

fn readers(criterion: &mut Criterion) {
    let path = repository("policies-tests/cases/check/istio-route-not-listed/fixed.yaml");
    let text = std::fs::read_to_string(&path).unwrap();
    let documents: Vec<_> = yaml::split(&text).into_iter().map(|span| &text[span]).collect();
    compare(criterion, "yaml", &documents, yaml::skim);

    let objects = rollguard_manifests::read(&[path]).manifests;
    compare(
        criterion,
        "json",
        &Vec::from_iter(objects.iter().map(|object| object.json.as_str())),
        json::parse,
    );
}

criterion_group!(benches, readers);
criterion_main!(benches);
