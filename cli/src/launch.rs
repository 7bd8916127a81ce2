//! The command line of a backend's own launcher.

use anyhow::{Context, Result};
use anympi_backends::launcher::{self, Style};
use anympi_backends::search::Choice;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

/// Starts this command on each rank; the caller adds its arguments. `variables` and the user's
/// settings reach the ranks and what they spawn, on any host, but not the launcher.
pub fn command(backend: &Choice, ranks: u32, variables: &[(&str, OsString)]) -> Result<Command> {
    let vendor = backend.inspect()?.vendor();
    let launcher = launcher::beside(&backend.path, vendor).with_context(|| {
        let library = backend.path.display();
        format!("found no mpiexec beside {library}. Leave out -n, and start anympi with a launcher")
    })?;
    let mut command = Command::new(launcher);
    let is_setting = |name: &OsStr| {
        name.as_bytes().starts_with(b"ANYMPI_") && variables.iter().all(|ours| ours.0 != name)
    };
    let settings = std::env::vars_os().filter(|(name, _)| is_setting(name));
    let ours = variables.iter().map(|(name, value)| (name.into(), value.clone()));
    for (name, value) in settings.chain(ours) {
        match Style::of_vendor(vendor) {
            Some(Style::OpenMpi) => command.arg("-x").arg([name, value].join(OsStr::new("="))),
            _ => command.arg("-genv").args([name, value]),
        };
    }
    command.args(["-n", &ranks.to_string()]).arg(std::env::current_exe()?);
    Ok(command)
}
