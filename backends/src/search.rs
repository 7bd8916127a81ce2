//! Chooses the backend's file. No library is loaded here: loading a wrong one cannot be undone.

use crate::elf::Elf;
use crate::launcher::{self, Launch, Style};
use crate::loader_path::{expand, loader_folders};
use crate::settings::{self, Log};
use crate::{Error, Family, Problem, Vendor, arch, cray, rebind};
use anympi_linkage::names::BACKEND_FILES;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// A library file, and the reason for choosing it.
#[derive(Clone, Debug)]
pub struct Choice {
    pub path: PathBuf,
    pub reason: String,
}

impl Choice {
    pub fn unusable(&self, problem: Problem) -> Error {
        Error::Unusable { path: self.path.clone(), chosen: self.reason.clone(), problem }
    }

    /// Opens the file, unless it cannot be a backend.
    pub fn inspect(&self) -> Result<Elf, Error> {
        Elf::open_backend(&self.path).map_err(|problem| self.unusable(problem))
    }
}

/// Chooses by `setting`, which `origin` names in messages, or else by the surroundings. `home` is the
/// prefix that anympi is installed in.
pub fn choose(
    setting: Option<&OsStr>,
    origin: &str,
    home: &Path,
    log: Log,
) -> Result<Choice, Error> {
    let launch = Launch::detect();
    let mut search = Search { vendor: None, tried: Vec::new(), log };
    let Some(setting) = setting else { return search.surroundings(launch.as_ref(), home) };
    let reason = format!("{origin} is {}", setting.display());

    search.vendor = setting.to_str().and_then(Vendor::by_name);
    if search.vendor.is_some() {
        return search.surroundings(launch.as_ref(), home);
    }
    let path = Path::new(setting);
    if path.is_dir() {
        // A prefix such as /usr may hold several MPIs; the launcher's is the one that can work.
        let folders = [library_folders(path), vec![path.into()]].concat();
        let style = launch.and_then(|launch| launch.style);
        let found = style.and_then(|_| search.among(&folders, style, &reason));
        return (found.or_else(|| search.among(&folders, None, &reason)))
            .ok_or_else(|| search.failure(format!("MPI library in {}", path.display())));
    }
    let is_bare_name = !setting.as_bytes().contains(&b'/') && !path.exists();
    let folders = if is_bare_name { loader_folders() } else { Vec::new() };
    let is_passed_over = |path: &PathBuf| {
        matches!(Elf::open_backend(path), Err(Problem::OwnFront | Problem::OtherProcessor))
    };
    let namesakes = folders.iter().map(|folder| folder.join(path)).filter(|path| path.exists());
    let path = namesakes.min_by_key(is_passed_over);
    let path = std::path::absolute(path.as_deref().unwrap_or(setting.as_ref()));
    Ok(Choice { path: through_linker_script(path.unwrap_or(setting.into())), reason })
}

/// The wheels' `libmpi.so` is the text `INPUT(libmpi.so.12)`, since a wheel cannot hold a symlink.
fn through_linker_script(path: PathBuf) -> PathBuf {
    let is_short = path.metadata().is_ok_and(|file| file.is_file() && file.len() < 256);
    let text = is_short.then(|| std::fs::read_to_string(&path).ok()).flatten().unwrap_or_default();
    match text.trim().strip_prefix("INPUT(").and_then(|rest| rest.strip_suffix(')')) {
        Some(target) => path.with_file_name(target),
        None => path,
    }
}

struct Search {
    vendor: Option<Vendor>,
    tried: Vec<String>,
    log: Log,
}

impl Search {
    fn surroundings(&mut self, launch: Option<&Launch>, home: &Path) -> Result<Choice, Error> {
        // A named vendor overrules the launcher, so that a mismatch is reported as such.
        let style = launch.and_then(|launch| launch.style).filter(|_| self.vendor.is_none());
        if let Some(program) = launch.and_then(|launch| launch.program.as_ref()) {
            let reason = format!("started by {}", program.display());
            if let Some(choice) = self.beside(program, style, &reason) {
                return Ok(choice);
            }
        }
        // No launcher or folder on PATH leads to Cray MPICH.
        if let Some(prefix) = cray::module_prefix() {
            let reason = "CRAY_MPICH_DIR says that its module is loaded";
            if let Some(choice) = self.among(&library_folders(&prefix), style, reason) {
                return Ok(choice);
            }
        }
        // A Python environment's own MPI comes first, as it would if the environment were active.
        if home.join("pyvenv.cfg").exists() {
            let reason = "it is in anympi's Python environment";
            if let Some(choice) = self.among(&library_folders(home), style, reason) {
                return Ok(choice);
            }
        }
        for folder in settings::paths("PATH") {
            let mpiexec = ["mpiexec", "mpirun"].map(|name| folder.join(name));
            let Some(mpiexec) = mpiexec.iter().find(|path| path.is_file()) else { continue };
            let real = mpiexec.canonicalize().unwrap_or(mpiexec.clone());
            let style = style.or(launcher::style_of(&real).filter(|_| self.vendor.is_none()));
            let reason = format!("{} is on PATH", mpiexec.display());
            if let Some(choice) = self.beside(&real, style, &reason) {
                return Ok(choice);
            }
        }
        let found = self.among(&loader_folders(), style, "the dynamic loader's search path has it");
        found.ok_or_else(|| {
            self.failure(match (self.vendor, style) {
                (Some(vendor), _) => format!("{} library", vendor.title()),
                (_, Some(style)) => format!("MPI library that fits {}", style.title()),
                _ => "MPI library".into(),
            })
        })
    }

    /// Looks in the installation whose `bin` holds `program`.
    fn beside(&mut self, program: &Path, style: Option<Style>, reason: &str) -> Option<Choice> {
        self.among(&library_folders(program.parent()?.parent()?), style, reason)
    }

    fn among(&mut self, folders: &[PathBuf], style: Option<Style>, reason: &str) -> Option<Choice> {
        for path in candidates(folders) {
            match self.objection(&path, style) {
                None => return Some(Choice { path, reason: reason.into() }),
                Some(objection) => self.note(format!("{}: {objection}", path.display())),
            }
        }
        let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
        self.note(format!("the folders {}", folders.join(", ")));
        None
    }

    fn objection(&self, path: &Path, style: Option<Style>) -> Option<String> {
        let file = match Elf::open_backend(path) {
            Ok(file) => file,
            Err(problem) => return Some(problem.to_string()),
        };
        let Some(family) = file.family() else { return Some(Problem::UnknownAbi.to_string()) };
        if let Some(style) = style {
            let is_open_mpi = family != Family::Mpich && file.vendor() == Vendor::Openmpi;
            if is_open_mpi != (style == Style::OpenMpi) {
                return Some(format!("it does not fit {}", style.title()));
            }
        }
        let wanted = self.vendor?;
        let vendor = file.vendor();
        let fits = vendor == wanted || (vendor, wanted) == (Vendor::Cray, Vendor::Mpich);
        (!fits).then(|| format!("it is {}", vendor.title()))
    }

    fn note(&mut self, attempt: String) {
        if !self.tried.contains(&attempt) {
            self.log.load(format_args!("tried {attempt}"));
            self.tried.push(attempt);
        }
    }

    fn failure(&self, wanted: String) -> Error {
        Error::NotFound { wanted, tried: self.tried.clone() }
    }
}

/// The files in `folders` that are named as MPI libraries are.
pub fn candidates(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let named = folders
        .iter()
        .flat_map(|folder| BACKEND_FILES.iter().flat_map(|name| expand(folder, name)));
    let present = named.filter(|path| path.exists()).map(through_linker_script);
    present.map(|path| std::path::absolute(&path).unwrap_or(path))
}

/// Where an installation may keep its libraries.
pub fn library_folders(prefix: &Path) -> Vec<PathBuf> {
    let multiarch = format!("lib/{}", arch::MULTIARCH);
    ["lib", "lib64", "lib/release", &multiarch].map(|folder| prefix.join(folder)).into()
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The prefix above `lib/anympi/FRONT/`, when this code is part of a front that lies there.
pub fn prefix_of_front() -> Option<PathBuf> {
    let folder = rebind::Image::own().path().parent()?.canonicalize().ok()?;
    let fronts = folder.parent().filter(|fronts| fronts.ends_with("lib/anympi"))?;
    fronts.ancestors().nth(2).map(PathBuf::from)
}
