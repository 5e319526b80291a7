//! Runs the admission webhook on 127.0.0.1:8443, over plain HTTP. It only warns.

use rollguard::check::Config;
use rollguard::serve::{self, Enforce, Options};

fn main() -> anyhow::Result<()> {
    let mut options = Options::default();
    options.enforce = Enforce::None;
    serve::run(&Config::default(), options)
}
