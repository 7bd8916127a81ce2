//! The command line of a backend's own launcher.

use anyhow::{Context, Result};
use anympi_backends::launcher::{self, Style};
use anympi_backends::search::Choice;
use anympi_backends::settings;
use std::ffi::{OsStr, OsString};
use std::process::Command;

/// Open MPI 4 refuses `-x` where this is set.
const LIST: &str = "OMPI_MCA_mca_base_env_list";

/// Starts this command on each rank; the caller adds its arguments. `variables` and the user's
/// settings reach the ranks on any host, but not the launcher.
pub fn command(backend: &Choice, ranks: u32, variables: &[(&str, OsString)]) -> Result<Command> {
    let vendor = backend.inspect()?.vendor();
    let launcher = launcher::beside(&backend.path, vendor).with_context(|| {
        let library = backend.path.display();
        format!("found no mpiexec beside {library}. Leave out -n, and start anympi with a launcher")
    })?;
    let mut command = Command::new(launcher);
    let settings = settings::all().filter(|(name, _)| variables.iter().all(|it| it.0 != name));
    let ours = variables.iter().map(|(name, value)| (name.into(), value.clone()));
    let mut list = std::env::var_os(LIST);
    for (name, value) in settings.chain(ours) {
        let assignment = [name.as_os_str(), &value].join(OsStr::new("="));
        match (Style::of_vendor(vendor), &mut list) {
            (Some(Style::OpenMpi), Some(list)) => {
                let delimiter = settings::value(&format!("{LIST}_delimiter"));
                list.extend([delimiter.unwrap_or(";".into()), assignment]);
                command.env(LIST, list)
            }
            (Some(Style::OpenMpi), None) => command.arg("-x").arg(assignment),
            _ => command.arg("-genv").args([name, value]),
        };
    }
    command.args(["-n", &ranks.to_string()]).arg(std::env::current_exe()?);
    Ok(command)
}
