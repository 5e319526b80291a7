//! Builds the policies in `fixtures/plugins`.

use std::fs;

use policies_tests::repository;

/// The text of a policy whose `check` does what the named fixture does.
pub fn text(behaviour: &str) -> String {
    let read = |name| fs::read_to_string(repository(format!("policies-tests/fixtures/plugins/{name}.wat")));
    read("validator").unwrap().replace(";; BEHAVIOUR", &read(behaviour).unwrap())
}

pub fn assemble(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn binary(behaviour: &str) -> Vec<u8> {
    assemble(&text(behaviour))
}
