//! The real Helm and kustomize. These tests are ignored unless asked for, as `.ci/run` does.

mod applications;
mod charts;
mod flux;
mod overlays;
mod preview;

use policies_tests::samples::WEIGHT_RULE;
use policies_tests::{Run, Sandbox, run};

/// The finding of a weight above 100, as `Run::places` gives it.
fn weight_at(place: &str) -> Vec<String> {
    vec![format!("{WEIGHT_RULE} {place}")]
}

/// Runs the binary, and counts how often it starts Helm.
#[cfg(unix)]
fn counting_renders(sandbox: &Sandbox, args: &str) -> (Run, usize) {
    use std::os::unix::fs::PermissionsExt;

    let (tools, path) = (Sandbox::with(&[("count", "")]), std::env::var("PATH").unwrap());
    let folder = tools.path().display();
    tools.write("helm", format!("#!/bin/sh\necho >>'{folder}/count'\nPATH='{path}' exec helm \"$@\"\n"));
    std::fs::set_permissions(tools.path().join("helm"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let run = run(sandbox.command(args).env("PATH", format!("{folder}:{path}")), "");
    (run, tools.read("count").len())
}
