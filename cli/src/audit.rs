//! The variables that put the auditor under a process, and under all that it starts.

use anyhow::{Result, ensure};
use anympi_backends::settings;
use anympi_linkage::Family;
use anympi_linkage::protocol::{ABI_VARIABLE, AUDITOR, TLS_TUNABLE, USUAL_TLS_BYTES};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

pub type Variables = Vec<(&'static str, OsString)>;

/// glibc passes over a longer path without a word.
const LONGEST_PATH: usize = 254;

/// They build on this process's own. `abi` is what plain `libmpi.so` means.
pub fn variables(abi: Option<Family>) -> Result<Variables> {
    let auditor = crate::tree::libraries()?.join(AUDITOR);
    let (path, shown) = (auditor.as_os_str().as_bytes(), auditor.display());
    let is_plain = !path.contains(&b':') && path.iter().filter(|&&byte| byte == b'$').count() == 1;
    ensure!(is_plain, "LD_AUDIT cannot hold {shown}; move anympi to a path without : and $");
    ensure!(
        path.len() <= LONGEST_PATH,
        "LD_AUDIT cannot hold {shown}; move anympi to a shorter path"
    );
    let native = auditor.parent().map(|folder| folder.with_file_name(std::env::consts::ARCH));
    ensure!(native.is_some_and(|it| it.is_dir()), "{shown} is missing; install anympi again");

    let others =
        settings::paths("LD_AUDIT").into_iter().filter(|it| it.file_name() != auditor.file_name());
    let auditors = std::env::join_paths([auditor.clone()].into_iter().chain(others))?;
    let mut tunables = Vec::from_iter(settings::value("GLIBC_TUNABLES"));
    if !tunables.iter().any(|given| given.to_string_lossy().contains(TLS_TUNABLE)) {
        tunables.push(format!("{TLS_TUNABLE}{USUAL_TLS_BYTES}").into());
    }
    let mut variables =
        vec![("LD_AUDIT", auditors), ("GLIBC_TUNABLES", tunables.join(OsStr::new(":")))];
    variables.extend(abi.map(|abi| (ABI_VARIABLE, abi.name().into())));
    Ok(variables)
}
