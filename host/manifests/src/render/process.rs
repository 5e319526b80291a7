//! Runs a program that may hang, or print without end.

use std::io::{self, ErrorKind, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::syntax::limits::{FILE_BYTES, RENDER_SECONDS};

const MOST_MESSAGE_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub enum Failure {
    NotInstalled,
    /// It could not start, or had to be stopped.
    Stopped(String),
    /// What it wrote to standard error.
    Said(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Stopped(error.to_string())
    }
}

/// What the program prints.
pub fn output_of(command: &mut Command) -> Result<String, Failure> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(target_os = "linux")]
    end_with_this_process(command);
    let mut child = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Failure::NotInstalled),
        child => child?,
    };
    let deadline = Instant::now() + Duration::from_secs(RENDER_SECONDS);
    let wait = |pipe: io::Result<Receiver<Vec<u8>>>, limit: usize| {
        match pipe?.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(bytes) if bytes.len() > limit => Err(format!("it printed more than {} MiB", limit >> 20)),
            read => read.map_err(|_| format!("it did not end within {RENDER_SECONDS} seconds")),
        }
        .map_err(Failure::Stopped)
    };
    let pipes = (drain(child.stdout.take(), FILE_BYTES), drain(child.stderr.take(), FILE_BYTES));
    let printed = wait(pipes.0, FILE_BYTES).and_then(|output| Ok((output, wait(pipes.1, FILE_BYTES)?)));
    if printed.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let (output, said) = printed?;
    if !status.success() {
        let last = &said[said.len().saturating_sub(MOST_MESSAGE_BYTES)..];
        return Err(Failure::Said(String::from_utf8_lossy(last).into_owned()));
    }
    String::from_utf8(output).map_err(|_| Failure::Stopped("it did not print text".to_owned()))
}

/// Reads on a thread of its own, to the end or to one byte past `limit`.
fn drain(pipe: Option<impl Read + Send + 'static>, limit: usize) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        // The exit status tells whether the output is whole.
        let _ = pipe.map(|pipe| pipe.take(limit as u64 + 1).read_to_end(&mut bytes));
        sender.send(bytes)
    })?;
    Ok(receiver)
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn end_with_this_process(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, set_parent_process_death_signal};

    // SAFETY: between fork and exec this makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}
