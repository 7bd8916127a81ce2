//! Reads and checks the spec (`spec/README.md` gives its format), and emits what follows from it.
//! The generator knows kinds of parameter, never the names of functions.

pub mod abi;
mod check;
pub mod emit;
pub mod function;
pub mod kind;
pub mod libraries;
mod parse;

use abi::Abi;
use function::Function;
use libraries::Libraries;
use std::path::{Path, PathBuf};

/// A mistake in the spec.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {entry}: {problem}")]
pub struct Error {
    /// The file, and the line where it is known.
    pub place: String,
    pub entry: String,
    pub problem: String,
}

impl Error {
    fn in_file(file: &Path, entry: &str, problem: impl ToString) -> Self {
        Self {
            place: file.display().to_string(),
            entry: entry.into(),
            problem: problem.to_string(),
        }
    }
}

pub struct Spec {
    /// Large-count forms are functions of their own here. A function's position is its table slot.
    pub functions: Vec<Function>,
    pub callbacks: Vec<Function>,
    pub standard: Abi,
    pub vendors: Vec<Abi>,
    pub libraries: Libraries,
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
        kinds.extend(callbacks.iter().map(kind::callback));
        let functions = parse::files(&files_in(&directory.join("functions"))?, &kinds)?;

        let libraries = Libraries::load(&directory.join("libraries.toml"))?;

        let spec = Self { functions, callbacks, standard, vendors, libraries };
        check::spec(&spec)?;
        Ok(spec)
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

fn files_in(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || std::fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect();
    let listed: std::io::Result<Vec<PathBuf>> = list();
    let mut files = listed.map_err(|error| Error::in_file(directory, "folder", error))?;
    // Editors leave their own files beside ours.
    files.retain(|file| file.extension().is_some_and(|ending| ending == "mpi" || ending == "toml"));
    files.sort();
    Ok(files)
}

fn read(file: &Path) -> Result<String, Error> {
    std::fs::read_to_string(file).map_err(|error| Error::in_file(file, "file", error))
}

fn read_toml<T: serde::de::DeserializeOwned>(file: &Path) -> Result<T, Error> {
    let text = read(file)?;
    toml::from_str(&text).map_err(|error: toml::de::Error| {
        let before = &text[..error.span().map_or(0, |span| span.start)];
        let index = before.matches('\n').count();
        Error {
            place: format!("{}:{}", file.display(), index + 1),
            entry: text.lines().nth(index).unwrap_or_default().into(),
            problem: error.message().into(),
        }
    })
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The whole of a build script: loads the spec and writes the files that `emit` returns.
pub fn build_texts(emit: impl FnOnce(&Spec) -> Vec<(&'static str, String)>) {
    let directory = Spec::directory();
    println!("cargo::rerun-if-changed={}", directory.display());
    let spec = match Spec::load(&directory) {
        Ok(spec) => spec,
        Err(error) => return println!("cargo::error={}", error.to_string().replace('\n', " ")),
    };
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo runs build scripts"));
    for (name, text) in emit(&spec) {
        std::fs::write(out.join(name), text).expect("OUT_DIR is writable");
    }
}

/// The same for Rust files, which are laid out for people to read.
pub fn build(emit: impl FnOnce(&Spec) -> Vec<(&'static str, proc_macro2::TokenStream)>) {
    let laid_out = |(name, code)| {
        let file = syn::parse2(code).unwrap_or_else(|error| panic!("{name} is not Rust: {error}"));
        (name, prettyplease::unparse(&file))
    };
    build_texts(|spec| emit(spec).into_iter().map(laid_out).collect());
}

/// The whole of a front's build script.
pub fn build_front(abi: &str) {
    build(|spec| {
        // The backend holds pointers into a front, so it must never be unloaded.
        let soname = spec.libraries.soname(abi);
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{soname},-z,nodelete");
        vec![("exports.rs", emit::exports(spec, abi))]
    });
}
