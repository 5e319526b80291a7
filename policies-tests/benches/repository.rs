//! What 80 Helm releases cost beyond Helm's own time.
//!
//! A stand-in for `helm` prints a release at once, so the whole time is rollguard's: reading the
//! Applications, staging each chart, starting a process for it, and judging.

use criterion::{Criterion, criterion_group, criterion_main};
use policies_tests::gitops::application;
use policies_tests::samples::{rollout, service};
use policies_tests::{Sandbox, run};

const RELEASES: usize = 80;

fn repository(criterion: &mut Criterion) {
    let sandbox = Sandbox::with(&[]).with_chart("chart");
    for number in 0..RELEASES {
        let source = format!("path: chart, helm: {{valueFiles: [/envs/{number}.yaml]}}");
        sandbox.write(&format!("argocd/{number}.yaml"), application(&format!("shop-{number}"), &source, ""));
        sandbox.write(&format!("envs/{number}.yaml"), format!("image: checkout:{number}\n"));
    }
    sandbox.write(".bin/helm", format!("#!/bin/sh\necho '{}---\n{}'\n", rollout("20"), service("checkout")));
    assert_eq!(
        run(std::process::Command::new("chmod").arg("+x").arg(sandbox.path().join(".bin/helm")), "").code,
        0
    );
    let sandbox = sandbox.committed();
    sandbox.write("envs/0.yaml", "image: checkout:next\n");
    let path = format!("{}/.bin:{}", sandbox.path().display(), std::env::var("PATH").unwrap());
    let rollguard = |args| run(sandbox.command(args).env("PATH", &path), "");
    assert_eq!(rollguard("check . --format json").releases().len(), RELEASES);

    let mut group = criterion.benchmark_group("80 releases");
    group.sample_size(20);
    for args in ["check .", "preview --base main"] {
        group.bench_function(args, |bencher| bencher.iter(|| assert_eq!(rollguard(args).code, 0)));
    }
}

criterion_group!(benches, repository);
criterion_main!(benches);
