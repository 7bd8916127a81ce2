//! What started this process.

use crate::Vendor;
use crate::ancestors::{Process, ancestors};
pub use crate::launchers::Style;
use crate::launchers::{FLUX_MARK, LAUNCHERS, Launcher, Standing, UNKNOWN, number, told};
use crate::settings::MARK;
use std::path::{Path, PathBuf};

/// The style of a launcher's program, by the name of the real file.
pub fn style_of(program: &Path) -> Option<Style> {
    LAUNCHERS.iter().find(|launcher| launcher.runs_as(program))?.style
}

/// The launcher that came with a library.
pub fn beside(library: &Path, vendor: Vendor) -> Option<PathBuf> {
    // Debian installs both vendors' in one folder, under these names.
    let own = if vendor == Vendor::Openmpi { "mpiexec.openmpi" } else { "mpiexec.mpich" };
    let library = library.canonicalize().ok()?;
    let prefixes = library.ancestors().skip(2).take(2);
    let mut programs =
        prefixes.flat_map(|prefix| [own, "mpiexec"].map(|n| prefix.join("bin").join(n)));
    programs.find(|program| {
        let style =
            |real: PathBuf| style_of(&real).is_none_or(|s| Some(s) == Style::of_vendor(vendor));
        program.canonicalize().is_ok_and(style)
    })
}

/// The job that this process was started in.
#[derive(Debug)]
pub struct Launch {
    /// `None` for a scheduler's own launcher, which may serve either family.
    pub style: Option<Style>,
    /// The process of an MPI's own launcher above this one.
    pub program: Option<PathBuf>,
    /// The job has at least this many processes.
    pub size: u32,
    /// Whether the job's variables were only inherited, from a rank that started this process.
    pub is_child_of_rank: bool,
    pub(crate) launcher: &'static Launcher,
    pub(crate) standing: Standing,
}

/// What differs between one rank of one job and any other.
const IDENTITY: [&str; 8] = [
    "PMI_RANK",
    "PMI_SIZE",
    "PMI_FD",
    "PMI_PORT",
    "PMI_ID",
    "PMIX_NAMESPACE",
    "PMIX_RANK",
    "SLURM_STEP_ID",
];

pub(crate) fn identity() -> String {
    IDENTITY.map(|variable| std::env::var(variable).unwrap_or_default()).join(",")
}

/// The rank that has left its mark for this process to inherit.
fn marker() -> Option<Process> {
    let mark = std::env::var(MARK).ok()?;
    let (process, _) = mark.split_once(':').filter(|(_, marked)| *marked == identity())?;
    process.parse().ok().filter(|&process| process != std::process::id()).map(Process)
}

/// A stray variable of a job of one must not hide a real job.
fn by_variables(is_new: impl Fn(&str) -> bool) -> Option<&'static Launcher> {
    let marked = LAUNCHERS.iter().filter(|it| told(it.mark).is_some() && is_new(it.mark));
    marked.filter(|it| it.least_size().is_some()).min_by_key(|it| it.least_size() == Some(1))
}

/// A launcher's process above this one.
struct Above {
    launcher: &'static Launcher,
    process: Process,
    program: PathBuf,
    /// The process that it has started: this one, or one between.
    task: Process,
}

impl Above {
    fn at(process: Process, task: Process) -> Option<Self> {
        let program = process.program();
        let named = LAUNCHERS.iter().filter(|launcher| launcher.runs_as(&program));
        let launcher = named.min_by_key(|launcher| told(launcher.mark).is_none())?;
        Some(Self { launcher, process, program, task })
    }

    fn standing(&self) -> Standing {
        match self.launcher.least_size() {
            // Such as the script of a Flux instance, which has the variables of what started Flux.
            None if self.launcher.runs_scripts => Standing::Alone,
            None => Standing::InDoubt,
            Some(_) => (self.launcher.standing)(Some((self.process, self.task))),
        }
    }

    /// A launcher between that has no process of a known name shows by its variables.
    fn nearer(&self) -> Option<&'static Launcher> {
        let is_new = |variable: &str| told(variable).is_some() && !self.task.shares(variable);
        if self.standing() == Standing::Alone {
            return by_variables(is_new).or(IDENTITY.into_iter().any(is_new).then_some(&UNKNOWN));
        }
        let is_above_flux = self.launcher.style.is_some()
            && told(FLUX_MARK).is_some()
            && !self.process.shares(FLUX_MARK);
        is_above_flux.then(|| by_variables(|mark| mark == FLUX_MARK).unwrap_or(&UNKNOWN))
    }
}

impl Launch {
    /// Launchers start each other, and leave their variables behind. The nearest counts.
    pub fn detect() -> Option<Self> {
        let (marker, by_variables) = (marker(), by_variables(|_| true));
        if marker.is_none() && by_variables.is_none() {
            return None;
        }
        let (mut is_below_marker, mut task) = (false, Process(std::process::id()));
        let above = ancestors().find_map(|process| {
            is_below_marker |= Some(process) == marker;
            Above::at(process, std::mem::replace(&mut task, process))
        });
        let is_child_of_rank = is_below_marker || (marker.is_some() && above.is_none());
        let nearer = above.as_ref().and_then(Above::nearer);
        let above = above.filter(|_| nearer.is_none());
        let launcher =
            above.as_ref().map(|it| it.launcher).or(nearer).or(by_variables).unwrap_or(&UNKNOWN);
        let size = launcher.least_size();
        let standing =
            match above.as_ref().map_or_else(|| (launcher.standing)(None), Above::standing) {
                _ if is_child_of_rank => Standing::Alone,
                Standing::Rank if size.is_none() || number(launcher.size) == Some(1) => {
                    Standing::InDoubt
                }
                standing => standing,
            };
        let is_stray = above.is_none() && standing != Standing::Rank;
        let style = launcher.style.filter(|_| size.is_some() && !is_stray);
        let program = above.filter(|_| style.is_some()).map(|it| it.program);
        Some(Self { style, program, size: size.unwrap_or(1), is_child_of_rank, launcher, standing })
    }
}
