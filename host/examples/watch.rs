//! Prints each new verdict on the releases in the kubeconfig context's namespace, until Ctrl-C.

use rollguard::progress::Verdict;
use rollguard::watch::{self, End, Observer, Options};

struct Printer;

impl Observer for Printer {
    fn verdict(&mut self, verdict: &Verdict) -> anyhow::Result<()> {
        println!("{}: {:?}: {}", verdict.object.name, verdict.phase, verdict.reason);
        Ok(())
    }

    fn note(&mut self, message: &str) {
        eprintln!("{message}");
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut options = Options::default();
    options.read_only = true;
    match watch::run(&options, &mut Printer, tokio::signal::ctrl_c()).await?.map(|watched| watched.end) {
        Some(End::Failed(error)) => Err(error),
        _ => Ok(()),
    }
}
