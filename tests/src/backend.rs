use crate::{Job, root};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

fn script() -> Job {
    Job::new(root().join("scripts/backend.sh"))
}

/// The names of the core backends that this machine can have.
pub fn core_names() -> String {
    script().arg(if cfg!(feature = "pypi-only") { "--pypi" } else { "--core" }).succeeds().output
}

/// What `scripts/backend.sh` says of one real MPI library.
pub struct Backend {
    pub name: String,
    facts: BTreeMap<String, String>,
}

/// Where Debian's backends cannot be had, PyPI's of the same family stand in.
pub fn backend(name: &str) -> &'static Backend {
    let name = &*if cfg!(feature = "pypi-only") { name.replace('4', "5") } else { name.into() };
    static KNOWN: Mutex<BTreeMap<String, &Backend>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(name.into()).or_insert_with(|| {
        let said = script().arg(name).within(1200).succeeds();
        let facts = said.output.lines().filter_map(|line| line.split_once('='));
        let facts = facts.map(|(key, value)| (key.into(), value.into())).collect();
        Box::leak(Box::new(Backend { name: name.into(), facts }))
    })
}

/// Those that `TEST_BACKENDS` names, or the core backends.
pub fn backends() -> Vec<&'static Backend> {
    let names = std::env::var("TEST_BACKENDS").unwrap_or_else(|_| core_names());
    let all: Vec<_> = names.split_whitespace().map(backend).collect();
    assert!(!all.is_empty(), "TEST_BACKENDS names no backend");
    all
}

impl Backend {
    pub fn fact(&self, key: &str) -> &str {
        &self.facts[key]
    }

    pub fn path(&self, key: &str) -> PathBuf {
        self.fact(key).into()
    }

    /// The variables that keep every MPI on this machine.
    pub fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.facts.iter().filter(|(key, _)| key.starts_with(char::is_uppercase))
    }

    /// The backend's own launcher, for 2 ranks of what the caller adds.
    pub fn launcher(&self) -> Job {
        Job::new(self.path("mpiexec")).args(["-n", "2"]).for_mpi()
    }

    /// `anympi run` on 2 ranks.
    pub fn run(&self, options: &str, program: impl AsRef<Path>) -> Job {
        let words = format!("run -n 2 {options} --mpi");
        crate::anympi(&words).arg(self.path("library")).arg(program.as_ref()).for_mpi()
    }

    /// The backend's own launcher, in a shell that has taken the variables of `anympi env`.
    pub fn launcher_after_env(&self, options: &str) -> Job {
        crate::after_env(options).arg(self.path("mpiexec")).args(["-n", "2"]).for_mpi()
    }
}
