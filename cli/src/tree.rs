//! The installed tree that this command is part of.

use anyhow::{Context, Result, ensure};
use anympi_linkage::Family;
use std::path::PathBuf;

pub fn prefix() -> Result<PathBuf> {
    let program = std::env::current_exe().context("cannot find this command's own file")?;
    Ok(program.ancestors().nth(2).context("this command is in no bin folder")?.into())
}

/// The folder of the fronts and the auditor.
pub fn libraries() -> Result<PathBuf> {
    let folder = prefix()?.join("lib/anympi");
    ensure!(folder.is_dir(), "{} is missing; install anympi again", folder.display());
    Ok(folder)
}

pub fn front(family: Family) -> Result<PathBuf> {
    Ok(libraries()?.join(family.name()).join(family.soname()))
}
