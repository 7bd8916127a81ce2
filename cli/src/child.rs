//! Runs what may crash or hang in a process of its own.

use anyhow::{Context, Result, bail};
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

/// Gives the standard output, or an error that holds the standard error.
pub fn output_within(seconds: u64, command: &mut Command) -> Result<String> {
    // Files, since a grandchild could keep a pipe open for ever.
    let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let name = command.get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
    let status = child.wait_timeout(Duration::from_secs(seconds))?;
    if status.is_none() {
        // A launcher ends its ranks only if it is asked politely.
        // SAFETY: the process is our child, and has not been waited for.
        unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
        if child.wait_timeout(Duration::from_secs(3))?.is_none() {
            child.kill()?;
            child.wait()?;
        }
    }
    let text = |file: &mut std::fs::File| -> Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).trim().into())
    };
    let errors = text(&mut errors)?;
    let ours = errors.lines().find_map(|line| line.strip_prefix("anympi: "));
    match (status, ours) {
        (Some(status), _) if status.success() => text(&mut output),
        (Some(_), Some(ours)) => bail!("{ours}"),
        (Some(status), None) => bail!("{}", format!("it ended with {status}\n{errors}").trim()),
        (None, _) => bail!("{}", format!("it did not end in {seconds} seconds\n{errors}").trim()),
    }
}
