//! The `rollguard` command.

mod check;
mod cli;
mod cluster;
mod config;
mod fix;
mod input;
mod report;
mod serve;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
