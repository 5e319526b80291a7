//! The `rollguard` command.

mod check;
mod cli;
mod cluster;
mod input;
mod report;
mod serve;

fn main() -> std::process::ExitCode {
    cli::run()
}
