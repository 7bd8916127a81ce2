//! Starts a job with the backend's own launcher, whichever launcher its options were written for.

mod hosts;
mod hydra;
mod job;
mod launcher;
mod layout;
mod line;
mod open_mpi;
mod placement;
mod schedulers;
mod table;
#[cfg(test)]
mod tests;

pub use job::Job;
pub use launcher::{Kind, Launcher};
pub use layout::Site;
pub use line::{Line, Section};
pub use open_mpi::forwarding;

use crate::program::{Program, is_loaders};
use anyhow::Result;
use anympi_backends::search::Choice;
use anympi_backends::settings;
use std::ffi::{OsStr, OsString};
use std::process::Command;

/// Starts this command on each rank; the caller adds its arguments. `variables` and the user's
/// settings reach the ranks on any host.
pub fn command(backend: &Choice, ranks: u32, variables: &[(&str, OsString)]) -> Result<Command> {
    let launcher = Launcher::of(backend)?;
    let mut job = Job::new(launcher.kind);
    job.apps.push(Default::default());
    job.apps[0].ranks = Some(ranks);
    job.add(variables);
    job.command(&launcher, Site::here(), &[std::env::current_exe()?.into()])
}

impl Job {
    /// Gives all ranks `variables` and the user's settings, unless an option has set them.
    pub fn add(&mut self, variables: &[(&str, OsString)]) {
        let ours = variables.iter().map(|(name, value)| (name.into(), value.clone()));
        for (name, value) in ours.chain(settings::all()) {
            self.variables.entry(name).or_insert(value);
        }
    }

    /// Has each rank set these variables itself, so that neither the launcher nor anympi runs with them.
    pub fn set_late(&mut self, is_late: impl Fn(&OsStr, &OsStr) -> bool) {
        for (name, value) in self.variables.extract_if(.., |name, value| is_late(name, value)) {
            for app in &mut self.apps {
                app.program.variables.entry(name.clone()).or_insert(value.clone());
            }
        }
    }

    /// Lets the variables that options name win over an image's own. Those that the launcher or anympi
    /// reads must be set outside it.
    pub fn put_over_image(&mut self) {
        let named = self.exported.iter().filter(|name| !is_loaders(name));
        for (name, value) in named.filter_map(|name| Some((name, std::env::var_os(name)?))) {
            self.variables.entry(name.clone()).or_insert(value);
        }
        let outer =
            ["ANYMPI_", "I_MPI_", "HYDRA_", "OMPI_", "OPAL_", "PMIX_", "FI_", "UCX_", "TMPDIR"];
        self.set_late(|name, _| {
            !outer.iter().any(|start| name.to_string_lossy().starts_with(start))
        });
    }

    /// Each rank runs `start`, followed by its program as [`Program::written`] gives it.
    pub fn command(
        &mut self,
        launcher: &Launcher,
        site: Site,
        start: &[OsString],
    ) -> Result<Command> {
        layout::settle(self, site)?;
        if self.kind.is_open_mpi() {
            open_mpi::name_this_host_once(self);
            self.set_late(|_, value| !open_mpi::can_carry(value));
            // Scripts for Hydra count on this. A scheduler does it by itself.
            if !self.hosts.is_empty() || self.apps.iter().any(|app| !app.hosts.is_empty()) {
                self.export("*");
            }
        } else if self.kind.is_schedulers() {
            self.set_late(|name, _| is_loaders(name));
        }
        let mut command = Command::new(&launcher.path);
        command.envs(self.launchers_variables.iter().cloned());
        let line =
            |programs: &[(&Program, Option<u32>)]| [start, &Program::written(programs)].concat();
        let each = Vec::from_iter(self.apps.iter().map(|app| line(&[(&app.program, None)])));
        if self.kind.is_open_mpi() {
            open_mpi::tell(&mut command, self, &each, site)?;
        } else if self.kind.is_schedulers() {
            let count = |app: &job::App| app.ranks.filter(|_| self.apps.len() > 1);
            let all = Vec::from_iter(self.apps.iter().map(|app| (&app.program, count(app))));
            schedulers::tell(&mut command, launcher, self, &line(&all))?;
        } else {
            hydra::tell(&mut command, self, &each, site.topology)?;
        }
        Ok(command)
    }
}
