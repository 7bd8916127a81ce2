//! `anympi spawned`, by which a front starts the processes that its program spawns.

use anyhow::Result;
use anympi_linkage::Family;
use std::ffi::OsString;
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// The parent's ABI, for a program that asks for plain libmpi.so
    #[arg(value_parser = crate::options::abi_by_name())]
    abi: Family,
    /// The parent's settings, each as NAME=VALUE
    settings: Vec<OsString>,
    #[arg(last = true, required = true)]
    words: Vec<OsString>,
}

pub fn spawned(options: &Options) -> Result<()> {
    let settings = options.settings.iter().filter_map(|it| crate::program::split_assignment(it));
    crate::aliases::add();
    let settings =
        settings.filter(|(name, _)| crate::aliases::BOOKKEEPING.iter().all(|it| name != it));
    let mut command = Command::new(&options.words[0]);
    command
        .args(&options.words[1..])
        .envs(crate::audit::variables(Some(options.abi))?)
        .envs(settings);
    // The parent has a front, whose fill-ins need one at the other end.
    Err(crate::signals::become_program(
        command.env_remove(anympi_linkage::protocol::DIRECT_VARIABLE),
    ))
}
