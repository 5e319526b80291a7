//! Every fuzz target in one program. `FUZZ_TARGET` chooses, and `FUZZ_CORPUS` is given its seeds.

#![no_main]

mod mutate;
mod targets;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let wanted = env::var("FUZZ_TARGET").unwrap_or_default();
    let Some((_, target)) = TARGETS.iter().find(|(name, _)| *name == wanted) else {
        // scripts/fuzz reads this list.
        TARGETS.iter().for_each(|(name, _)| println!("{name}"));
        std::process::exit(0);
    };
    target
});

fuzz_target!(init: write_seeds(), |data: &[u8]| match *TARGET {
    Target::Text(run, _) => str::from_utf8(data).map(run).unwrap_or_default(),
    Target::Objects(run) => serde_json::from_slice(data).map(|pair| run(&targets::Objects::new(pair))).unwrap_or_default(),
});

fuzz_mutator!(|data: &mut [u8], size: usize, capacity: usize, seed: u32| {
    let mutated = matches!(*TARGET, Target::Objects(_)).then(|| mutate::json(&data[..size], seed)).flatten();
    match mutated.filter(|mutated| mutated.len() <= capacity) {
        Some(mutated) => {
            data[..mutated.len()].copy_from_slice(&mutated);
            mutated.len()
        }
        None => fuzzer_mutate(data, size, capacity),
    }
});

fn write_seeds() {
    let seeds: Vec<String> = match *TARGET {
        Target::Text(_, seeds) => seeds.iter().map(|seed| (*seed).to_owned()).collect(),
        Target::Objects(_) => {
            let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../policies-tests");
            let bundles = ["cases", "fixtures/rules"]
                .into_iter()
                .flat_map(|folder| test_bundles::bundles_below(&tests.join(folder)));
            bundles
                .map(|bundle| serde_json::to_string(&bundle.objects.split_at(bundle.manifests)).unwrap())
                .collect()
        }
    };
    let Some(corpus) = env::var_os("FUZZ_CORPUS").map(PathBuf::from) else { return };
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}
