//! The `rollguard` command.

mod check;
mod cli;
mod cluster;
mod config;
mod fix;
mod input;
mod memory;
mod report;
mod serve;

fn main() -> std::process::ExitCode {
    memory::fit_threads();
    cli::run()
}
