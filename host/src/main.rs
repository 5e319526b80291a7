//! The `rollguard` command.

mod cli;
mod memory;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod static_libc;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if cfg!(target_feature = "crt-static") {
        static_libc::use_built_in_lookups();
    }
    memory::fit_threads();
    cli::run()
}
