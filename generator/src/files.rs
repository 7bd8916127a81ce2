//! Reading the spec's files.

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
    pub(crate) fn in_file(file: &Path, entry: &str, problem: impl ToString) -> Self {
        Self {
            place: file.display().to_string(),
            entry: entry.into(),
            problem: problem.to_string(),
        }
    }
}

pub(crate) fn files_in(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || std::fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect();
    let listed: std::io::Result<Vec<PathBuf>> = list();
    let mut files = listed.map_err(|error| Error::in_file(directory, "folder", error))?;
    // Editors leave their own files beside ours.
    files.retain(|file| file.extension().is_some_and(|ending| ending == "mpi" || ending == "toml"));
    files.sort();
    Ok(files)
}

pub(crate) fn read(file: &Path) -> Result<String, Error> {
    std::fs::read_to_string(file).map_err(|error| Error::in_file(file, "file", error))
}

pub(crate) fn read_toml<T: serde::de::DeserializeOwned>(file: &Path) -> Result<T, Error> {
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

pub(crate) fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
