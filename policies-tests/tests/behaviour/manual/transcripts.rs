//! The manual's commands are run, and must print what it shows.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use policies_tests::{Sandbox, binary, repository, rollguard, run};

use super::pages;

const TUTORIAL: &str = "docs/tutorial.md";

/// A script that prints the page, with the real output under each `$ command` of its `console` blocks.
fn script(page: &str) -> String {
    let (mut script, mut fence) = (String::new(), None);
    for line in page.lines() {
        let command = line.strip_prefix("$ ").filter(|_| fence.is_some());
        if fence.is_none() || fence == Some(line) || command.is_some() {
            script +=
                &format!("printf '%s\\n' '{}'\n{}\n", line.replace('\'', "'\\''"), command.unwrap_or(""));
        }
        fence = match fence {
            None => line.strip_suffix("console").filter(|ticks| ticks.starts_with("```")),
            open => open.filter(|ticks| *ticks != line),
        };
    }
    script
}

#[track_caller]
fn assert_current(path: &Path) {
    let page = fs::read_to_string(path).unwrap();
    let sandbox = Sandbox::with(&[(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")]);
    fs::create_dir(sandbox.path().join("checkout")).unwrap();
    std::os::unix::fs::symlink(repository("examples"), sandbox.path().join("checkout/examples")).unwrap();
    sandbox.write("script", format!("exec 2>&1\n{}", script(&page)));
    let programs = format!("{}:{}", binary().parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.arg("../script").current_dir(sandbox.path().join("checkout"));
    let real = run(shell.env_clear().env("HOME", sandbox.path()).env("PATH", programs), "").stdout;
    if env::var_os("ROLLGUARD_UPDATE_MANUAL").is_some() {
        fs::write(path, real).unwrap();
    } else {
        let difference = page.lines().zip(real.lines()).find(|(shown, printed)| shown != printed);
        assert!(
            page == real,
            "{}: {difference:#?}\nSet ROLLGUARD_UPDATE_MANUAL to renew it.",
            path.display()
        );
    }
}

fn readme() -> String {
    fs::read_to_string(repository("README.md")).unwrap()
}

#[test]
#[ignore = "needs Helm"]
fn the_tutorial_shows_what_its_commands_print() {
    assert_current(&repository(TUTORIAL));
}

#[test]
fn the_other_pages_show_what_their_commands_print() {
    let has_commands = |page: &Path| fs::read_to_string(page).unwrap().contains("```console");
    let pages =
        Vec::from_iter(pages().into_iter().filter(|page| !page.ends_with(TUTORIAL) && has_commands(page)));
    assert!(!pages.is_empty());
    pages.iter().for_each(|page| assert_current(page));
}

#[test]
fn the_readme_quotes_the_comment_that_the_tutorial_gets() {
    let (readme, tutorial) = (readme(), fs::read_to_string(repository(TUTORIAL)).unwrap());
    let quoted = readme
        .lines()
        .filter_map(|line| line.strip_prefix('>'))
        .map(|line| line.strip_prefix(' ').unwrap_or(line));
    let comment = Vec::from_iter(quoted).join("\n");
    assert!(
        comment.contains("10min") && comment.split("\n\n").all(|part| tutorial.contains(part)),
        "{comment}"
    );
}

#[test]
fn each_example_in_the_readme_has_something_to_show() {
    let readme = readme();
    let commands = readme
        .split(['`', '\n', '#'])
        .filter_map(|text| text.strip_prefix("rollguard ").or(text.strip_prefix("cargo run -- ")));
    let examples = Vec::from_iter(commands.filter(|command| command.contains("examples/")));
    assert!(examples.len() > 4, "{examples:?}");
    for example in examples {
        let run = run(&mut rollguard(example.split_whitespace()), "");
        let is_dull = run.stdout.lines().count() < 2 || run.stdout.contains("no release is under way");
        assert!(run.code < 2 && run.stderr.is_empty() && !is_dull, "{example}: {run:#?}");
    }
}
