//! The variables of a process that an engine has just started.

use super::mounts::FIRST;
use super::parts::{LIBRARY_VARIABLES, PREFIX_VARIABLES, ROOT_VARIABLES, WITHOUT_PEERS_MEMORY};
use crate::prefix::USUAL_PATH;
use crate::program::{Program, set_variable, unset_variable};
use anyhow::Result;
use anympi_backends::settings;
use std::path::Path;

/// Takes the image's variables, and over them the program's.
pub fn enter(program: &mut Program) -> Result<()> {
    // ch-run adds /bin to a PATH that is not set.
    let is_folders = settings::value("PATH").is_none_or(|path| path == "/bin");
    if is_folders {
        set_variable("PATH", USUAL_PATH);
    }
    // Where Charliecloud keeps a Dockerfile's ENV.
    let listed = std::fs::read_to_string("/ch/environment").unwrap_or_default();
    for (name, value) in
        listed.lines().filter_map(|line| line.split_once('=')).filter(|it| !it.0.is_empty())
    {
        set_variable(
            name,
            value.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(value),
        );
    }
    // The image's lead to its own MPI. The host's come with the program.
    [&LIBRARY_VARIABLES[..], &ROOT_VARIABLES, &PREFIX_VARIABLES]
        .concat()
        .into_iter()
        .for_each(unset_variable);
    std::mem::take(&mut program.variables)
        .into_iter()
        .for_each(|(name, value)| set_variable(name, value));

    if Path::new(FIRST).exists() {
        let folders = [vec![FIRST.into()], settings::paths("LD_LIBRARY_PATH")].concat();
        set_variable("LD_LIBRARY_PATH", std::env::join_paths(folders)?);
    }
    let has_all_users =
        std::fs::read_to_string("/proc/self/uid_map").is_ok_and(|it| it.contains("4294967295"));
    if !has_all_users || Path::new("/.dockerenv").exists() {
        if let Some(transports) = settings::value("UCX_TLS") {
            set_variable("UCX_TLS", without_cma(&transports.to_string_lossy()));
        }
        for (name, value) in
            WITHOUT_PEERS_MEMORY.into_iter().filter(|it| settings::value(it.0).is_none())
        {
            set_variable(name, value);
        }
    }
    Ok(())
}

/// Changes a list of UCX's transports.
fn without_cma(list: &str) -> String {
    if list.starts_with('^') {
        return format!("{list},cma");
    }
    if list.split(',').any(|name| name == "all") {
        return "^cma".into();
    }
    let names =
        list.split(',').map(|name| if ["sm", "shm", "cma"].contains(&name) { "mm" } else { name });
    Vec::from_iter(names).join(",")
}
