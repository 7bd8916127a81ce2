//! `anympi env`.

use anyhow::Result;
use anympi_linkage::Family;
use anympi_linkage::protocol::BACKEND_VARIABLE;
use std::os::unix::ffi::OsStrExt;

pub fn env(abi: Option<Family>, as_module: bool, report: &crate::options::Report) -> Result<()> {
    if as_module {
        crate::modulefile::forget_users_lists();
    }
    let mut variables = crate::audit::variables(abi)?;
    // Unless one is asked for, the backend is left to the launcher of the job that is still to come.
    if report.backend.setting().is_some() {
        let choice = report.backend.choose()?;
        choice.inspect()?;
        variables.push((BACKEND_VARIABLE, choice.path.into()));
    }
    variables.extend(crate::launch::forwarding(&variables));
    if as_module {
        return crate::output::print(crate::modulefile::text(&crate::tree::prefix()?, &variables)?);
    }
    variables.push(("PATH", crate::prefix::path_with_launchers()?));
    if report.json {
        let texts = variables.iter().map(|(name, value)| (name, value.to_string_lossy()));
        let json = serde_json::to_string_pretty(&std::collections::BTreeMap::from_iter(texts))?;
        return crate::output::print(json + "\n");
    }
    let mut script = Vec::new();
    for (name, value) in variables {
        script.extend(format!("export {name}=").bytes());
        script.extend(shlex::bytes::try_quote(value.as_bytes())?.iter());
        script.push(b'\n');
    }
    crate::output::print(script)
}
