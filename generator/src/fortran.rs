//! Fortran's compilers and libraries.

use crate::Error;
use indexmap::IndexMap;
use serde::Deserialize;
use std::path::Path;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fortran {
    pub compilers: IndexMap<String, Compiler>,
    pub libraries: IndexMap<String, Library>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compiler {
    pub title: String,
    #[serde(default)]
    pub flags: Vec<String>,
    pub module_flags: String,
    pub any_type: String,
    pub procedure: String,
    pub variable: String,
    #[serde(default)]
    pub copies_values: Vec<String>,
    pub descriptor: Descriptor,
}

/// Offsets in bytes. Those of a dimension's fields count from its start.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    pub marks: Vec<Mark>,
    pub element_bytes: usize,
    pub rank: usize,
    pub dimensions: usize,
    pub extent: usize,
    /// With this, `extent` holds the upper bound.
    pub lower_bound: Option<usize>,
    pub stride: usize,
    /// Without this, strides count bytes.
    pub stride_unit: Option<usize>,
}

/// The 32 bits at an offset, under a mask, are one of the values.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub at: usize,
    pub mask: u32,
    pub values: Vec<u32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Library {
    pub abi: String,
    #[serde(default)]
    pub has_wide_integers: bool,
    like: Option<String>,
    pub dialect: Option<Dialect>,
    #[serde(default)]
    pub constants: Vec<String>,
    #[serde(default)]
    pub blocks: IndexMap<String, Vec<String>>,
    #[serde(default)]
    pub procedures: IndexMap<String, Vec<String>>,
}

/// Another maker's modules for the same library.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    pub block: String,
    /// How the symbols begin by which its `mpi_f08` is known.
    pub modern_imports: Vec<String>,
    pub procedures: IndexMap<String, Vec<String>>,
}

impl Fortran {
    pub(crate) fn load(file: &Path) -> Result<Self, Error> {
        let mut fortran: Self = crate::files::read_toml(file)?;
        let given = fortran.libraries.clone();
        for library in fortran.libraries.values_mut() {
            let Some(name) = &library.like else { continue };
            let other =
                given.get(name).ok_or_else(|| Error::in_file(file, name, "is no library"))?;
            library.blocks.extend(other.blocks.clone());
            for (function, names) in other.procedures.clone() {
                library.procedures.entry(function).or_default().extend(names);
            }
        }
        Ok(fortran)
    }
}
