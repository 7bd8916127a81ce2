//! Charliecloud can neither bind read-only nor add a mount point to an image. So it gets a view of the
//! image with all binds in it, which exists only in this process's own namespace.

use super::mounts::{Mount, Step, below};
use anyhow::{Context, Result};
use rustix::mount::{self, MountFlags, MountPropagationFlags};
use rustix::thread::UnshareFlags;
use std::path::Path;

fn bind(Mount { source, is_writable, .. }: &Mount, target: &Path) -> Result<()> {
    if !target.exists() {
        std::fs::create_dir_all(if source.is_dir() {
            target
        } else {
            target.parent().unwrap_or(target)
        })?;
        if !source.is_dir() {
            std::fs::write(target, "")?;
        }
    }
    mount::mount_bind_recursive(source, target)?;
    if !is_writable {
        // A user namespace may not drop these.
        let locked = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
        let kept = MountFlags::from_bits_retain(rustix::fs::statvfs(target)?.f_flag.bits() as u32)
            & locked;
        mount::mount_remount(target, kept | MountFlags::BIND | MountFlags::RDONLY, "")?;
    }
    Ok(())
}

pub fn make(root: &Path, steps: &[Step]) -> Result<()> {
    std::fs::create_dir_all(root)?;
    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    // SAFETY: this command has one thread, and keeps its descriptors.
    unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS) }
        .context("cannot make the user namespace that Charliecloud needs")?;
    std::fs::write("/proc/self/setgroups", "deny")?;
    std::fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    std::fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    mount::mount_change("/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
    mount::mount("none", root, "tmpfs", MountFlags::empty(), c"mode=755")?;
    for step in steps {
        match step {
            Step::Folder(path) => std::fs::create_dir_all(below(root, path))?,
            Step::Link { text, path } => std::os::unix::fs::symlink(text, below(root, path))?,
            Step::Bind(mount) => {
                let failure = || format!("cannot bind {}", mount.source.display());
                bind(mount, &below(root, &mount.target)).with_context(failure)?;
                // Charliecloud binds /tmp again, over what the view has in it.
                if mount.target.starts_with("/tmp") && mount.target != Path::new("/tmp") {
                    bind(mount, &mount.target).with_context(failure)?;
                }
            }
        }
    }
    Ok(())
}
