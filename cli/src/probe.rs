//! Asks an MPI library about itself, through the standard front. That happens in a child process,
//! since a broken library may crash or hang.

use anyhow::{Context, Result};
use anympi_backends::elf::Elf;
use anympi_backends::{Family, launcher};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::process::Command;

#[derive(Serialize, Deserialize)]
pub struct Identity {
    pub vendor: String,
    pub version: String,
    pub family: String,
    pub launcher: Option<String>,
    pub gpu: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    Absent,
    Native,
    FilledIn,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub identity: Identity,
    pub functions: BTreeMap<String, Service>,
}

impl std::fmt::Display for Identity {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { vendor, version, family, launcher, gpu } = self;
        let gpu = if gpu.is_empty() { "none".into() } else { gpu.join(", ") };
        let launcher = launcher.as_deref().unwrap_or("none found");
        write!(out, "{vendor} {version}; ABI: {family}; launcher: {launcher}; GPU: {gpu}")
    }
}

pub fn ask(library: &Path) -> Result<Answer> {
    let mut child = Command::new(std::env::current_exe()?);
    child.arg("probe").env("ANYMPI_BACKEND", library).env_remove("ANYMPI_LOG");
    // A site's preloaded profiler would bring its own MPI along.
    child.env_remove("LD_PRELOAD");
    let output = crate::child::output_within(10, &mut child)?;
    // The library may print too.
    let json = output.lines().rfind(|line| line.starts_with("{\"identity\""));
    Ok(serde_json::from_str(json.context("it ended the process")?)?)
}

/// The child's side of [`ask`].
pub fn answer() -> Result<()> {
    type Describe = unsafe extern "C" fn(*const c_char) -> *const c_char;
    type Serves = unsafe extern "C" fn(*const c_char) -> c_int;
    // SAFETY: the library is our own front, and these are the signatures in `anympi.h`.
    let answer = unsafe {
        let front = libloading::Library::new(crate::tree::front(Family::Standard)?)?;
        let describe = front.get::<Describe>("anympi_backend")?;
        let serves = front.get::<Serves>("anympi_function")?;
        let text = |key: &CStr| CStr::from_ptr(describe(key.as_ptr())).to_string_lossy().into();
        let library: String = text(c"path");
        let file = Elf::open(library.as_ref())?;
        let launcher = launcher::beside(library.as_ref(), file.vendor());
        let mut gpu = Vec::new();
        // MPICH answers only after init, which a login node may not allow, but links the runtime.
        for (kind, runtime) in [("cuda", "libcuda"), ("rocm", "libamdhip"), ("ze", "libze_")] {
            let is_linked =
                file.needed().iter().any(|name| name.to_string_lossy().starts_with(runtime));
            let query = format!("MPIX_Query_{kind}_support");
            if is_linked || front.get::<unsafe extern "C" fn() -> c_int>(query.as_str())?() != 0 {
                gpu.push(kind.into());
            }
        }
        let mut functions = BTreeMap::new();
        for name in crate::abi::function_names()? {
            let service = serves(CString::new(name.as_str())?.as_ptr()) as usize;
            functions.insert(name, [Service::Absent, Service::Native, Service::FilledIn][service]);
        }
        let (vendor, version, family) = (text(c"vendor"), text(c"version"), text(c"family"));
        let launcher = launcher.map(|path| path.display().to_string());
        Answer { identity: Identity { vendor, version, family, launcher, gpu }, functions }
    };
    crate::output::print(format!("\n{}\n", serde_json::to_string(&answer)?))
}
