//! What a backend's own launcher is told.

use crate::audit::Variables;
use anyhow::{Context, Result};
use anympi_backends::launcher::{self, Style};
use anympi_backends::search::Choice;
use anympi_backends::settings;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

/// Open MPI 4 refuses `-x` where this is set.
const LIST: &str = "OMPI_MCA_mca_base_env_list";
/// What Open MPI 4 makes of the `-x` in a tuning file, and takes together with other `-x`.
const LIST_OF_FILES: &str = "OMPI_MCA_mca_base_env_list_internal";
/// Open MPI 5's.
const PATTERNS: &str = "PMIX_MCA_pmdl_ompi_include_envars";

fn delimiter() -> OsString {
    settings::value(&format!("{LIST}_delimiter")).unwrap_or(";".into())
}

/// Makes Open MPI's launchers pass `variables` and the user's settings to other hosts, as the others do
/// unasked. Ranks there would else run on the MPI that they were built for.
pub fn forwarding(variables: &Variables) -> Variables {
    let ours = variables.iter().map(|(name, _)| OsString::from(name));
    let names = Vec::from_iter(ours.chain(settings::all().map(|(name, _)| name)));
    let extended = |variable, default: &str, delimiter: OsString| {
        let given = settings::value(variable).unwrap_or(default.into());
        let given = given.as_bytes().split(|byte| delimiter.as_bytes().contains(byte));
        let mut list = Vec::from_iter(given.filter(|it| !it.is_empty()).map(OsStr::from_bytes));
        for name in &names {
            if !list.contains(&name.as_os_str()) {
                list.push(name);
            }
        }
        (variable, list.join(&delimiter))
    };
    let list = if std::env::var_os(LIST).is_some() { LIST } else { LIST_OF_FILES };
    vec![extended(list, "", delimiter()), extended(PATTERNS, "OMPI_*,OPAL_*", ",".into())]
}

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
                list.extend([delimiter(), assignment]);
                command.env(LIST, list).env_remove(LIST_OF_FILES)
            }
            (Some(Style::OpenMpi), None) => command.arg("-x").arg(assignment),
            _ => command.arg("-genv").args([name, value]),
        };
    }
    command.args(["-n", &ranks.to_string()]).arg(std::env::current_exe()?);
    Ok(command)
}
