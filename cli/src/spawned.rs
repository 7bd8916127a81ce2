//! `anympi spawned`, by which a front starts the processes that its program spawns.

use crate::route::Route;
use crate::tree::Front;
use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// The parent's front, for a program that does not tell its own
    front: Front,
    /// The parent's settings, each as NAME=VALUE
    settings: Vec<OsString>,
    #[arg(last = true, required = true)]
    words: Vec<OsString>,
}

pub fn spawned(options: &Options) -> Result<()> {
    let program = Path::new(&options.words[0]);
    // What cannot be examined, such as a static program, may still run as it is.
    let found = crate::run::examine(program).ok().flatten();
    let linked = found.as_ref().map(|found| found.front(program)).transpose()?.flatten();
    let route = match linked.zip(found) {
        Some((front, found)) => Route::translating(front, &found)?,
        None => Route::to_fronts(&[options.front])?,
    };
    let settings = options.settings.iter().filter_map(|setting| {
        let mut parts = setting.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        parts.next().zip(parts.next())
    });
    let mut command = Command::new(program);
    let error = command.args(&options.words[1..]).envs(settings).envs(route.variables()?).exec();
    Err(error).with_context(|| format!("cannot start {}", program.display()))
}
