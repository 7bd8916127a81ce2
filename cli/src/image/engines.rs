//! The command line of each container engine. All share the host's network, processes and shared memory.

use super::mounts::{self, Mount, Step};
use super::parts::DEVICES;
use crate::program::on_path;
use anyhow::{Result, ensure};
use anympi_backends::settings;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The host's values of these would lead to files that the image lacks.
const HOSTS_ALONE: [&str; 4] = ["PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT"];

#[derive(Clone, Copy, Debug, Hash, PartialEq, clap::ValueEnum)]
pub enum Engine {
    #[value(alias = "bubblewrap")]
    Bwrap,
    #[value(alias = "ch-run")]
    Charliecloud,
    #[value(alias = "singularity")]
    Apptainer,
    Podman,
    Docker,
}

/// One start of a container.
pub struct Start<'a> {
    pub image: &'a OsStr,
    /// In order.
    pub mounts: Vec<Mount>,
    pub folder: PathBuf,
    pub words: Vec<OsString>,
}

impl Engine {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Bwrap => &["bwrap"],
            Self::Charliecloud => &["ch-run"],
            Self::Apptainer => &["apptainer", "singularity"],
            Self::Podman => &["podman"],
            Self::Docker => &["docker"],
        }
    }

    pub fn program(self) -> Option<PathBuf> {
        self.programs().iter().flat_map(on_path).next()
    }

    /// Those that can run an image, the lightest first.
    pub fn for_image(image: &OsStr) -> &'static [Self] {
        let (path, text) = (Path::new(image), image.to_string_lossy());
        if path.is_dir() {
            &[Self::Bwrap, Self::Charliecloud, Self::Apptainer, Self::Podman]
        } else if path.is_file() || (text.contains("://") && !text.starts_with("docker://")) {
            &[Self::Apptainer]
        } else if text.starts_with("docker://") {
            &[Self::Apptainer, Self::Podman, Self::Docker]
        } else {
            &[Self::Podman, Self::Docker]
        }
    }

    pub fn command(self, start: &Start) -> Result<Command> {
        let program = self.program().unwrap_or(self.programs()[0].into());
        let mut command = match self {
            Self::Bwrap => bwrap(&program, start)?,
            Self::Charliecloud => charliecloud(&program, start)?,
            Self::Apptainer => apptainer(&program, start),
            Self::Podman | Self::Docker => self.docker(&program, start)?,
        };
        command.env_remove("LD_PRELOAD").env_remove("LD_AUDIT");
        Ok(command)
    }

    fn docker(self, program: &Path, start: &Start) -> Result<Command> {
        let mut command = Command::new(program);
        command.args([
            "run",
            "--rm",
            "--interactive",
            "--network=host",
            "--ipc=host",
            "--pid=host",
            "--uts=host",
        ]);
        command.args(["--security-opt=label=disable", "--log-driver=none"]);
        let descriptor = settings::value("PMI_FD").and_then(|it| it.to_str()?.parse::<u32>().ok());
        let mut mounts = start.mounts.clone();
        if self == Self::Podman {
            command.args(["--userns=keep-id", "--group-add=keep-groups"]);
            command
                .args(descriptor.map(|last| format!("--preserve-fds={}", last.saturating_sub(2))));
        } else {
            ensure!(
                descriptor.is_none(),
                "docker cannot pass the launcher's descriptor PMI_FD to a rank. Use another engine, \
                 MPICH's mpiexec with -pmi-port, or a launcher with PMIx"
            );
            let (user, group) = (rustix::process::getuid(), rustix::process::getgid());
            command
                .arg(format!("--user={}:{}", user.as_raw(), group.as_raw()))
                .arg("--ulimit=memlock=-1");
            mounts.extend(["/etc/passwd", "/etc/group"].map(|file| Mount::read_only(file, file)));
        }
        // The engine's daemon starts the process, which would lose the launcher's binding.
        let status = std::fs::read_to_string("/proc/self/status")?;
        let cpus = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
        command.args(
            cpus.filter(|_| self == Self::Docker).map(|it| format!("--cpuset-cpus={}", it.trim())),
        );
        let devices = std::fs::read_dir("/dev")?.flatten().map(|entry| entry.file_name());
        for device in
            devices.filter(|name| DEVICES.iter().any(|it| name.to_string_lossy().starts_with(it)))
        {
            command.arg("--device").arg(Path::new("/dev").join(device));
        }
        command.args(mounts.iter().flat_map(mount_option));
        let names = std::env::vars_os()
            .map(|(name, _)| name)
            .filter(|name| !HOSTS_ALONE.iter().any(|it| name == it));
        command.args(names.flat_map(|name| ["--env".into(), name]));
        command.arg("--workdir").arg(&start.folder).arg("--entrypoint").arg(&start.words[0]);
        match start.image.to_str().and_then(|image| image.strip_prefix("docker://")) {
            Some(name) => command.arg(name),
            // An overlay keeps the new mount points out of the folder.
            None if Path::new(start.image).is_dir() => {
                command.arg("--rootfs").arg([start.image, "O".as_ref()].join(":".as_ref()))
            }
            None => command.arg(start.image),
        };
        command.args(&start.words[1..]);
        Ok(command)
    }
}

/// These engines read it as a line of CSV, so it can hold any path.
fn mount_option(mount: &Mount) -> [String; 2] {
    let field = |key, path: &Path| match format!("{key}={}", path.display()) {
        text if text.contains([',', '"', '\n']) => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    };
    let (source, target) = (field("source", &mount.source), field("destination", &mount.target));
    let mode = if mount.is_writable { "" } else { ",readonly" };
    ["--mount".into(), format!("type=bind,{source},{target}{mode}")]
}

/// With what the other engines bind by themselves.
fn with_system(start: &Start) -> Vec<Mount> {
    let names = ["/etc/passwd", "/etc/group", "/etc/hosts", "/etc/resolv.conf"]
        .map(|it| Mount::read_only(it, it));
    mounts::in_order(
        [&start.mounts[..], &["/dev", "/proc", "/sys"].map(Mount::shared), &names].concat(),
    )
}

fn bwrap(program: &Path, start: &Start) -> Result<Command> {
    let mut command = Command::new(program);
    for step in mounts::steps(start.image.as_ref(), &with_system(start))? {
        match step {
            Step::Folder(path) => command.arg("--dir").arg(path),
            Step::Link { text, path } => command.arg("--symlink").args([text, path]),
            Step::Bind(Mount { source, target, is_writable }) => {
                let writable = if source.starts_with("/dev") { "--dev-bind" } else { "--bind" };
                command.arg(if is_writable { writable } else { "--ro-bind" }).args([source, target])
            }
        };
    }
    command.args(HOSTS_ALONE[..2].iter().flat_map(|name| ["--unsetenv", name]));
    command.args(["--remount-ro", "/", "--die-with-parent", "--chdir"]).arg(&start.folder);
    command.arg("--").args(&start.words);
    Ok(command)
}

fn charliecloud(program: &Path, start: &Start) -> Result<Command> {
    let (view, mounts) =
        (crate::scratch::folder()?.join("view"), serde_json::to_string(&with_system(start))?);
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["image", "view"])
        .args([view.as_ref(), start.image, mounts.as_ref()])
        .arg(program);
    command.args(HOSTS_ALONE[..2].iter().map(|name| format!("--unset-env={name}")));
    command.arg("--cd").args([&start.folder, &view]).arg("--").args(&start.words);
    // It would take TMPDIR for the container's /tmp, and does not start without USER.
    command.env_remove("TMPDIR");
    if settings::value("USER").is_none() {
        command.env("USER", settings::value("LOGNAME").unwrap_or("user".into()));
    }
    Ok(command)
}

fn apptainer(program: &Path, start: &Start) -> Command {
    let mut command = Command::new(program);
    command.args(["exec", "--no-eval"]).args(start.mounts.iter().flat_map(mount_option));
    command.arg("--pwd").arg(&start.folder).arg(start.image).args(&start.words);
    command
}
