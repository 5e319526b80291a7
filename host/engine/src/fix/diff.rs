//! `--fix --diff`.

use std::time::Duration;

use anstyle::{AnsiColor, Style};
use rollguard_manifests::SourceFile;
use similar::udiff::UnifiedDiffHunk;
use similar::{Algorithm, DiffOp, TextDiff};

use crate::report::{plain, visible_lines};

/// After this long a diff is still right, but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// A unified diff that `patch` can apply to the file as it is stored.
pub fn unified(old: &SourceFile, new: &SourceFile) -> String {
    // Lines of context could show a Secret.
    let context = if old.is_secret(&(0..old.text.len())) { 0 } else { 3 };
    let stored = |file: &SourceFile| {
        String::from_utf8(old.stored_as.unwrap_or_default().encode(&file.text))
            .ok()
            .filter(|it| !it.contains('\0'))
    };
    let (before, after) =
        stored(old).zip(stored(new)).unwrap_or_else(|| (old.text.clone(), new.text.clone()));
    let diff =
        TextDiff::configure().algorithm(Algorithm::Patience).timeout(SEARCH_TIME).diff_lines(&before, &after);
    let show = |hunk: UnifiedDiffHunk<_>| {
        let mut lines = hunk.ops().iter().flat_map(DiffOp::old_range);
        if lines.any(|index| old.is_secret(&old.line(index + 1))) {
            return format!("{} not shown: it is beside a Secret\n", hunk.header());
        }
        hunk.to_string()
    };
    let hunks: String = diff.unified_diff().context_radius(context).iter_hunks().map(show).collect();
    let mut text = format!("--- a/{0}\n+++ b/{0}\n", plain(&old.name));
    for line in hunks.split_terminator('\n') {
        let style = match line.chars().next() {
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        let ending = if line.ends_with('\r') { "\r\n" } else { "\n" };
        text += &format!("{style}{}{style:#}{ending}", visible_lines(line));
    }
    text
}
