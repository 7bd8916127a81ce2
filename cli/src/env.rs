//! `anympi env`.

use crate::route::Route;
use crate::tree::Front;
use anyhow::Result;
use std::os::unix::ffi::OsStrExt;

pub fn env(abi: Option<Front>, report: &crate::Report) -> Result<()> {
    let fronts = abi.as_ref().map_or(&Front::ALL[..], std::slice::from_ref);
    let mut variables =
        vec![("LD_LIBRARY_PATH", std::env::join_paths(Route::to_fronts(fronts)?.folders)?)];
    // Unless one is asked for, the backend is left to the launcher of the job that is still to come.
    if report.backend.setting().is_some() {
        let choice = report.backend.choose()?;
        choice.inspect()?;
        variables.push(("ANYMPI_BACKEND", choice.path.into()));
    }
    if report.json {
        let texts = variables.iter().map(|(name, value)| (name, value.to_string_lossy()));
        let json = serde_json::to_string_pretty(&std::collections::BTreeMap::from_iter(texts))?;
        return crate::print(json + "\n");
    }
    let mut script = Vec::new();
    for (name, value) in variables {
        script.extend(format!("export {name}=").bytes());
        script.extend(shlex::bytes::try_quote(value.as_bytes())?.iter());
        if name == "LD_LIBRARY_PATH" {
            script.extend(br#""${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}""#);
        }
        script.push(b'\n');
    }
    crate::print(script)
}
