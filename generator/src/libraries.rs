//! The names of MPI's libraries.

use crate::Error;
use indexmap::IndexMap;
use serde::Deserialize;
use std::path::Path;

#[derive(Debug, Deserialize)]
pub struct Libraries {
    pub backend_files: Vec<String>,
    pub internal_libraries: Vec<String>,
    pub internal_symbols: Vec<String>,
    pub extension_symbols: Vec<String>,
    pub tools: Vec<String>,
    /// By ABI, with the C library first.
    #[serde(flatten)]
    pub parts: IndexMap<String, Vec<Part>>,
}

/// One of a vendor's libraries, under all its names.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub files: Vec<String>,
    #[serde(default)]
    pub patterns: Vec<String>,
    /// The library of `fortran.toml` that serves it.
    pub fortran: Option<String>,
}

impl Libraries {
    pub(crate) fn load(file: &Path) -> Result<Self, Error> {
        let libraries: Self = crate::files::read_toml(file)?;
        let parts = libraries.parts.values().flatten();
        let mut names = parts.flat_map(|part| part.files.iter().chain(&part.patterns));
        // Every process looks at the name of each library that it loads, so most must be quick to pass.
        let is_sound = |name: &str| {
            let (stem, version) = name
                .split_once(".so.")
                .or(name.strip_suffix(".so").zip(Some("0")))
                .unwrap_or_default();
            stem.contains("mpi") && stem.matches('*').count() < 2 && version.parse::<u32>().is_ok()
        };
        match names.find(|name| !is_sound(name)) {
            Some(name) => {
                let problem =
                    "needs `mpi` and at most one `*` before `.so`, and at most one number after";
                Err(Error::in_file(file, name, problem))
            }
            None => Ok(libraries),
        }
    }

    /// The first is the library itself, and the others depend on it.
    pub fn fortran_files(&self, library: &str) -> Vec<&str> {
        let parts =
            self.parts.values().flatten().filter(|it| it.fortran.as_deref() == Some(library));
        parts.flat_map(|part| &part.files).map(String::as_str).collect()
    }

    /// The front's own file. Its other files are companions.
    pub fn soname(&self, abi: &str) -> &str {
        &self.parts[abi][0].files[0]
    }
}
