//! The whole spec.

use crate::abi::Abi;
use crate::files::{Error, files_in, read_toml};
use crate::fortran::Fortran;
use crate::function::Function;
use crate::libraries::Libraries;
use crate::quirks::{Quirk, means};
use crate::{check, kind, parse};
use indexmap::IndexMap;
use std::path::{Path, PathBuf};

pub struct Spec {
    /// Large-count forms are functions of their own here. A function's position is its table slot.
    pub functions: Vec<Function>,
    pub callbacks: Vec<Function>,
    pub standard: Abi,
    pub vendors: Vec<Abi>,
    pub libraries: Libraries,
    pub fortran: Fortran,
    pub quirks: IndexMap<String, Quirk>,
}

impl Spec {
    /// The spec of this source tree.
    pub fn directory() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("spec")
    }

    pub fn load(directory: &Path) -> Result<Self, Error> {
        let standard_file = directory.join("abi/standard.toml");
        let standard = Abi::load(&standard_file, None)?;
        let vendors = files_in(&directory.join("abi"))?
            .iter()
            .filter(|file| **file != standard_file)
            .map(|file| Abi::load(file, Some(&standard)))
            .collect::<Result<_, _>>()?;

        let mut kinds = kind::all(&standard);
        let callbacks = parse::files(&[directory.join("callbacks.mpi")], &kinds)?;
        kinds.extend(callbacks.iter().map(|callback| kind::callback(&callback.name)));
        let functions = parse::files(&files_in(&directory.join("functions"))?, &kinds)?;

        let libraries = Libraries::load(&directory.join("libraries.toml"))?;
        let fortran = Fortran::load(&directory.join("fortran.toml"))?;

        check::entries(&check::Context { standard: &standard, functions: &functions }, &callbacks)?;

        let quirks_file = directory.join("quirks.toml");
        let quirks: IndexMap<String, Quirk> = read_toml(&quirks_file)?;
        let is_known = |name: &&String| functions.iter().any(|it| means(name, it));
        for quirk in quirks.values() {
            let mut named = quirk.when.iter().flat_map(|it| &it.lacks).chain(&quirk.unusable);
            if let Some(name) = named.find(|name| !is_known(name)) {
                return Err(Error::in_file(&quirks_file, name, "is not a function"));
            }
        }
        Ok(Self { functions, callbacks, standard, vendors, libraries, fortran, quirks })
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    pub fn abis(&self) -> impl Iterator<Item = &Abi> {
        std::iter::once(&self.standard).chain(&self.vendors)
    }

    pub fn abi(&self, name: &str) -> Option<&Abi> {
        self.abis().find(|abi| abi.name == name)
    }
}
