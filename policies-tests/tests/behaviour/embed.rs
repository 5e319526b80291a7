//! The component outside rollguard, and other components inside it.

#[cfg(unix)]
mod cache;
mod calls;
mod guests;
mod hostile;
mod parity;
mod policy_flag;

use std::fs;

use policies_tests::Sandbox;

#[test]
fn component_writes_the_policy_and_its_wit() {
    let sandbox = Sandbox::with(&[]);
    let run = sandbox.run("component out/new");
    assert_eq!((run.code, run.stdout.lines().count()), (0, 2), "{run:?}");
    assert!(fs::read(sandbox.path().join("out/new/policy.wasm")).unwrap() == rollguard::COMPONENT);
    assert_eq!(sandbox.read("out/new/policy.wit"), rollguard::WIT);
}

#[test]
fn component_names_a_folder_that_it_cannot_make() {
    let run = Sandbox::with(&[("taken", "")]).run("component taken");
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("cannot make the folder taken"), "{run:?}");
}
