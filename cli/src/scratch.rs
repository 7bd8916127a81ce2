//! Files that must outlive this command, since it becomes the program that reads them. Each is named after
//! its content, so the same job makes no new one.

use anyhow::{Context, Result, ensure};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;

/// A folder that only this user can write to.
pub fn folder() -> Result<PathBuf> {
    let user = rustix::process::getuid().as_raw();
    // A job's TMPDIR may exist only on its first host.
    let base = std::env::temp_dir().canonicalize().unwrap_or("/tmp".into());
    let folder = base.join(format!("anympi-{user}"));
    let shown = folder.display();
    let made = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    made.with_context(|| format!("cannot make {shown}; set TMPDIR"))?;
    let found = folder.symlink_metadata()?;
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o022 == 0;
    ensure!(is_private, "{shown} is not this user's alone; remove it, or set TMPDIR");
    Ok(folder)
}

pub fn path(kind: &str, content: impl Hash) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    Ok(folder()?.join(format!("{kind}-{:016x}", hasher.finish())))
}

pub fn file(kind: &str, content: &[u8]) -> Result<PathBuf> {
    let path = path(kind, content)?;
    // To replace a file would take it from the containers that have it mounted.
    if !path.exists() {
        let mut new = tempfile::NamedTempFile::new_in(folder()?)?;
        new.write_all(content)?;
        if let Err(failure) = new.persist_noclobber(&path) {
            ensure!(path.exists(), "cannot write {}: {}", path.display(), failure.error);
        }
    }
    Ok(path)
}
