//! `--help`: the commands by what the user has, each with examples.

use std::fmt::Write;

use clap::Command;

struct Door {
    heading: &'static str,
    /// Command lines without `rollguard`. A command is listed under its first.
    examples: &'static [&'static str],
}

const DOORS: &[Door] = &[
    Door {
        heading: "I have a repository",
        examples: &[
            "check .",
            "check apps/ --fix",
            "preview --base origin/main",
            "preview --base origin/main --format markdown",
            "plan apps/checkout",
            "explain istio/unrelated-route",
            "rules",
        ],
    },
    Door {
        heading: "I have a cluster",
        examples: &[
            "check --cluster -A",
            "diff apps/ --cluster",
            "upgrade --cluster -A --to 1.10",
            "serve --cluster",
            "canary deploy app.yaml --cluster --percentage 25",
        ],
    },
    Door {
        heading: "My release is stuck",
        examples: &[
            "why checkout --cluster",
            "watch checkout --timeout 1h",
            "watch -A --abort",
            "progress recording.jsonl",
        ],
    },
    Door {
        heading: "I am writing a controller",
        examples: &[
            "weights rollout.yaml --cluster",
            "weights rollout.yaml --cluster --set 30 --patch",
            "component wasm/",
        ],
    },
    Door { heading: "Other tools", examples: &["krm < resource-list.yaml", "completions bash"] },
];

const EXIT_STATUS: &str = "Exit status: 0 nothing wrong; 1 an error finding, a difference or a stall; \
                           2 the tool could not do its job.";

pub fn with_examples(program: Command) -> Command {
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}{{options}}\n\n{EXIT_STATUS}\n",
        overview(&program)
    );
    program.help_template(template).mut_subcommands(|command| {
        let header = *command.get_styles().get_header();
        let mut text = command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
        let _ = write!(text, "{header}Examples:{header:#}");
        for example in examples().filter(|example| name_in(example) == command.get_name()) {
            let _ = write!(text, "\n  rollguard {example}");
        }
        command.after_help(text)
    })
}

/// clap can give the commands only one heading. Scripts read them from `Commands:` to the next empty line.
fn overview(program: &Command) -> String {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let (bold, dim) = (anstyle::Style::new().bold(), anstyle::Style::new().dimmed());
    let mut text = format!("{header}Commands:{header:#}\n");
    for Door { heading, examples } in DOORS {
        let _ = writeln!(text, "{bold}── {:─<40}{bold:#}", format!("{heading} "));
        for same in examples.chunk_by(|a, b| name_in(a) == name_in(b)) {
            let name = name_in(same[0]);
            let about = program.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(text, "  {literal}{name:<12}{literal:#} {about}");
            let _ = writeln!(text, "  {:<12} {dim}$ rollguard {}{dim:#}", "", same[0]);
        }
    }
    text + &format!("\n{header}Options:{header:#}\n")
}

fn examples() -> impl Iterator<Item = &'static str> {
    DOORS.iter().flat_map(|door| door.examples).copied()
}

fn name_in(example: &str) -> &str {
    example.split(' ').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_in_one_block() {
        let mut program = crate::cli::program();
        let names = Vec::from_iter(program.get_subcommands().map(|command| command.get_name().to_owned()));
        let help = program.render_help().to_string();
        let block = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
        for name in names {
            assert!(block.contains(&format!("\n  {name} ")), "{name}: {help}");
        }
    }

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        let program = crate::cli::program();
        for command in program.get_subcommands() {
            assert!(examples().any(|example| name_in(example) == command.get_name()), "{command}");
        }
        for example in examples() {
            let words = ["rollguard"].into_iter().chain(example.split(' ').take_while(|word| *word != "<"));
            assert_eq!(program.clone().try_get_matches_from(words).err().map(|it| it.to_string()), None);
        }
    }
}
