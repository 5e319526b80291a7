//! A copy of the revision that a branch started from. The repository itself is only read.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use crate::normalise;

/// No hook or helper of the repository's config runs, and none of its index is shared.
const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
];

pub struct Base {
    /// The top folder of the working tree.
    pub top: PathBuf,
    /// The top folder of the copy.
    pub copy: PathBuf,
    _temporary: TempDir,
}

impl Base {
    /// Copies the merge base of `reference` and `HEAD`, of the repository that `folder` is in.
    pub fn check_out(reference: &str, folder: &Path) -> Result<Self> {
        let up =
            run(git(folder).args(["rev-parse", "--show-cdup"])).context("`--base` needs a Git repository")?;
        let top = normalise(&folder.join(up));
        let commit = merge_base(reference, &top)?;
        let temporary = tempfile::tempdir()?;
        let (copy, index) = (temporary.path().join("base"), temporary.path().join("index"));
        fs::create_dir(&copy)?;
        run(git(&top).env("GIT_INDEX_FILE", &index).args(["read-tree", &commit]))?;
        run(git(&top).env("GIT_INDEX_FILE", &index).args([
            "checkout-index",
            "--all",
            &format!("--prefix={}/", copy.display()),
        ]))?;
        // It marks the top of the copy, and leads to the remotes.
        fs::write(
            copy.join(".git"),
            format!("gitdir: {}", run(git(&top).args(["rev-parse", "--absolute-git-dir"]))?),
        )?;
        Ok(Self { top, copy, _temporary: temporary })
    }

    /// Where the copy has `path`. One outside the repository is the same for both.
    pub fn counterpart(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.top)
            .map_or_else(|_| path.to_owned(), |within| normalise(&self.copy.join(within)))
    }

    /// Copies those of `files` that Git ignores, such as what `helm dependency build` left, and returns them.
    pub fn add_ignored(&self, mut files: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        files.retain(|path| !self.counterpart(path).exists());
        let mut names = tempfile::tempfile()?;
        for name in files.iter().filter_map(|path| path.strip_prefix(&self.top).ok()) {
            write!(names, "./{}\0", name.display())?;
        }
        std::io::Seek::rewind(&mut names)?;
        // Its status is 1 if none is ignored.
        let output = git(&self.top).args(["check-ignore", "--stdin", "-z"]).stdin(names).output()?;
        let ignored = String::from_utf8_lossy(&output.stdout);
        let ignored: Vec<_> =
            ignored.split_terminator('\0').map(|name| normalise(&self.top.join(name))).collect();
        for path in &ignored {
            let copy = self.counterpart(path);
            // A link in the base must not lead the copy elsewhere.
            if !copy.ancestors().take_while(|part| *part != self.copy).any(Path::is_symlink) {
                fs::create_dir_all(copy.parent().unwrap_or(&self.copy))?;
                fs::copy(path, copy)?;
            }
        }
        Ok(ignored)
    }
}

fn merge_base(reference: &str, top: &Path) -> Result<String> {
    let is_shallow =
        || run(git(top).args(["rev-parse", "--is-shallow-repository"])).is_ok_and(|answer| answer == "true");
    let deepen = "this clone is shallow; run `git fetch --unshallow`, or set `fetch-depth: 0` in CI";
    let named = run(git(top).args([
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        &format!("{reference}^{{commit}}"),
    ]));
    let Ok(commit) = named else {
        bail!(
            "Git knows no revision `{reference}`: {}",
            if is_shallow() { deepen } else { "check its name, or fetch it" }
        );
    };
    run(git(top).args(["merge-base", &commit, "HEAD"])).map_err(|_| {
        anyhow!(
            "`{reference}` and HEAD have no merge base: {}",
            if is_shallow() { deepen } else { "they share no history" }
        )
    })
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .env("GIT_LFS_SKIP_SMUDGE", "1")
        .env("GIT_OPTIONAL_LOCKS", "0");
    command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
    command
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git: {}",
        String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
