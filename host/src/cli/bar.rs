//! Progress bars. They draw nothing unless standard error is a terminal.

use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rollguard::check::Config;
use rollguard_manifests::{Options, Progress};

pub fn bar(verb: &str, things: &str, length: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{verb} {{bar:40}} {{human_pos}} of {{human_len}} {things}"));
    ProgressBar::new(length as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Calls `read` with the options of `config`, and shows its renders.
pub fn with_bar<T>(config: &Config, read: impl FnOnce(Options) -> T) -> T {
    let bar = bar("Rendering", "charts and kustomizations", 0);
    let result = read(Options { progress: Some(Arc::new(Renders(bar.clone()))), ..config.reading() });
    bar.finish_and_clear();
    result
}

struct Renders(ProgressBar);

impl Progress for Renders {
    fn expect(&self, more: usize) {
        if more > 0 && !self.0.is_hidden() {
            self.0.inc_length(more as u64);
            self.0.enable_steady_tick(Duration::from_millis(200));
        }
    }

    fn advance(&self, done: usize) {
        if done > 0 {
            self.0.inc(done as u64);
        }
    }
}
