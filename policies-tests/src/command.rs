//! Runs the real binary.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The binary that `cargo test --workspace` built beside the running test.
pub fn binary() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let path =
        test.ancestors().nth(2).unwrap().join("rollguard").with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{} is missing: run `cargo build --workspace` first", path.display());
    path
}

/// A command that runs the binary from the root of the repository.
pub fn rollguard(args: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new(binary());
    command.args(args).current_dir(crate::repository("")).env_remove("CLICOLOR_FORCE");
    command
}

/// Runs a command to its end with `stdin` as its input.
pub fn run(command: &mut Command, stdin: &str) -> Run {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|error| panic!("cannot start {piped:?}: {error}"));
    let mut input = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command is free to stop before it has read everything.
        scope.spawn(move || drop(input.write_all(stdin.as_bytes())));
        child.wait_with_output().unwrap()
    });
    Run {
        code: output.status.code().unwrap_or_else(|| panic!("{piped:?} was killed: {output:?}")),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// The findings of `check --format json`.
    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        serde_json::from_value(self.json()["findings"].take()).unwrap()
    }

    /// The findings that are errors or warnings.
    #[track_caller]
    pub fn problems(&self) -> Vec<Value> {
        self.findings().into_iter().filter(|finding| finding["severity"] != "note").collect()
    }
}

/// A temporary folder to write files in and run the binary from.
pub struct Sandbox(TempDir);

impl Sandbox {
    /// Takes the path and content of each file.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("rollguard").tempdir().unwrap());
        files.iter().for_each(|(path, content)| sandbox.write(path, content));
        sandbox
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).unwrap()
    }

    /// A command for the binary with `args`, which are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = rollguard(args.split_whitespace());
        command.current_dir(self.path());
        command
    }

    /// Runs the binary with `args`, which are split at spaces.
    pub fn run(&self, args: &str) -> Run {
        run(&mut self.command(args), "")
    }
}
