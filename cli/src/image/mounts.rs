//! What is bound into a container, and how a root is put together where the image is a folder that must
//! stay as it is.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

/// In the container: our own tree, with `bin` and `lib`.
pub const TREE: &str = "/.anympi";
/// The host's folders that cannot keep their paths.
pub const HOST: &str = "/.anympi/host";
/// Links to the libraries that go before the image's `LD_LIBRARY_PATH`.
pub const FIRST: &str = "/.anympi/first";

pub fn below(root: impl AsRef<Path>, path: &Path) -> PathBuf {
    root.as_ref().join(path.strip_prefix("/").unwrap_or(path))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub source: PathBuf,
    pub target: PathBuf,
    pub is_writable: bool,
}

impl Mount {
    pub fn read_only(source: impl AsRef<Path>, target: impl AsRef<Path>) -> Self {
        Self { source: source.as_ref().into(), target: target.as_ref().into(), is_writable: false }
    }

    pub fn shared(path: impl AsRef<Path>) -> Self {
        Self { is_writable: true, ..Self::read_only(&path, &path) }
    }

    /// Whether it shows another's source at the other's target anyway.
    fn includes(&self, other: &Self) -> bool {
        let is_inside = other
            .target
            .strip_prefix(&self.target)
            .is_ok_and(|it| self.source.join(it) == other.source);
        is_inside && self.is_writable == other.is_writable
    }
}

/// Those that exist, each after any that it lies in. Of several with one target, the first counts.
pub fn in_order(mut mounts: Vec<Mount>) -> Vec<Mount> {
    mounts.retain(|mount| mount.source.exists());
    mounts.sort_by(|one, other| one.target.cmp(&other.target));
    mounts.dedup_by(|one, other| one.target == other.target);
    let mut kept: Vec<Mount> = Vec::new();
    for mount in mounts {
        let around = kept.iter().rfind(|outer| mount.target.starts_with(&outer.target));
        // A link on the way may lead out of the outer one.
        let is_direct = || mount.source.canonicalize().is_ok_and(|real| real == mount.source);
        if !around.is_some_and(|outer| outer.includes(&mount) && is_direct()) {
            kept.push(mount);
        }
    }
    kept
}

/// Where `path` leads in a container with `image` for its root and with `mounts`, which are in order.
fn resolve(image: &Path, mounts: &[Mount], path: &Path) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let (mut done, mut rest, mut links) = (PathBuf::from("/"), path.to_owned(), 0);
    while let Some(first) = rest.components().next() {
        let mut after = PathBuf::from_iter(rest.components().skip(1));
        match first {
            Component::ParentDir => _ = done.pop(),
            Component::CurDir => {}
            _ => done.push(first),
        }
        let around =
            mounts.iter().rev().find_map(|it| Some((it, done.strip_prefix(&it.target).ok()?)));
        let link = match around {
            Some((_, inside)) if inside.as_os_str().is_empty() => None,
            Some((mount, inside)) => mount.source.join(inside).read_link().ok(),
            None => below(image, &done).read_link().ok(),
        };
        if let Some(link) = link {
            links += 1;
            ensure!(links <= MOST_LINKS, "the image's links to {} go in a circle", path.display());
            done.pop();
            after = link.join(after);
        }
        rest = after;
    }
    Ok(done)
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Folder(PathBuf),
    Link { text: PathBuf, path: PathBuf },
    Bind(Mount),
}

/// Fills an empty root. A folder of the image in which a mount point is missing is made anew, and each of
/// its entries is bound.
pub fn steps(image: &Path, mounts: &[Mount]) -> Result<Vec<Step>> {
    let mut resolved: Vec<Mount> = Vec::new();
    for mount in mounts {
        resolved.push(Mount { target: resolve(image, &resolved, &mount.target)?, ..mount.clone() });
    }
    let mounts = in_order(resolved);
    let is_outermost = |mount: &&Mount| {
        !mounts.iter().any(|it| it != *mount && mount.target.starts_with(&it.target))
    };
    let has_point = |mount: &Mount| {
        below(image, &mount.target).metadata().is_ok_and(|it| it.is_dir() == mount.source.is_dir())
    };
    let homeless = mounts.iter().filter(is_outermost).filter(|mount| !has_point(mount));
    let mut remade =
        BTreeSet::from_iter(homeless.flat_map(|mount| mount.target.ancestors().skip(1)));
    remade.insert("/".as_ref());

    let mut steps = Vec::new();
    for &folder in &remade {
        steps.push(Step::Folder(folder.into()));
        let original = below(image, folder);
        let entries = original.is_dir().then(|| original.read_dir()).transpose();
        for entry in entries
            .with_context(|| format!("cannot read {}", original.display()))?
            .into_iter()
            .flatten()
        {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if !remade.contains(&*path) && mounts.iter().all(|mount| mount.target != path) {
                steps.push(match entry.path().read_link() {
                    Ok(text) => Step::Link { text, path },
                    Err(_) => Step::Bind(Mount::read_only(entry.path(), path)),
                });
            }
        }
    }
    Ok(steps.into_iter().chain(mounts.iter().cloned().map(Step::Bind)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_folders_that_lack_a_mount_point_are_made_anew() {
        let root = tempfile::tempdir().unwrap();
        let image = root.path();
        for folder in ["usr/lib", "opt/app", "run"] {
            std::fs::create_dir_all(image.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("/../run/../opt", image.join("sw")).unwrap();
        let mounts = ["/sw/mpi", "/usr/lib"].map(|target| Mount::read_only("/etc", target));
        let steps = steps(image, &mounts).unwrap();
        let bind = |source: &Path, target| Step::Bind(Mount::read_only(source, target));
        let wanted = [
            Step::Folder("/".into()),
            Step::Folder("/opt".into()),
            Step::Link { text: "/../run/../opt".into(), path: "/sw".into() },
            bind(&image.join("run"), "/run"),
            bind(&image.join("usr"), "/usr"),
            bind(&image.join("opt/app"), "/opt/app"),
            bind("/etc".as_ref(), "/opt/mpi"),
            bind("/etc".as_ref(), "/usr/lib"),
        ];
        assert!(
            steps.len() == wanted.len() && wanted.iter().all(|it| steps.contains(it)),
            "{steps:#?}"
        );
    }
}
