//! The `rollguard` command.

mod cli;
mod memory;

fn main() -> std::process::ExitCode {
    memory::fit_threads();
    cli::run()
}
