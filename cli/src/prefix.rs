//! `anympi prefix`, and the folder of our `mpiexec`.

use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

/// The PATH of a process that has none.
pub const USUAL_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

pub fn prefix() -> Result<()> {
    let folder = crate::tree::libraries()?;
    let wrapper = folder.join("bin/mpicc");
    ensure!(wrapper.is_file(), "{} is missing; install anympi again", wrapper.display());
    crate::output::print([folder.as_os_str().as_bytes(), b"\n"].concat())
}

/// This process's PATH, with `mpiexec` and `mpirun` in front. Their folder has no `mpicc`, since a program
/// that compiles while it runs needs that of its own ABI.
pub fn path_with_launchers() -> Result<OsString> {
    let ours = crate::tree::libraries()?.join("launchers");
    let given = std::env::var_os("PATH").unwrap_or(USUAL_PATH.into());
    let others = std::env::split_paths(&given).filter(|folder| *folder != ours);
    Ok(std::env::join_paths([ours.clone()].into_iter().chain(others))?)
}
