//! The processes above this one.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Process(pub u32);

impl Process {
    fn read(self, file: &str) -> Vec<u8> {
        std::fs::read(format!("/proc/{}/{file}", self.0)).unwrap_or_default()
    }

    fn parent(self) -> Option<Self> {
        // The fields after the name, which may itself hold any character, are state and parent.
        let status = self.read("stat");
        let status = String::from_utf8_lossy(&status);
        status.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok().map(Self)
    }

    /// Of another user's process, such as a scheduler's daemon, only the name can be read.
    pub fn program(self) -> PathBuf {
        std::fs::read_link(format!("/proc/{}/exe", self.0))
            .unwrap_or_else(|_| OsStr::from_bytes(self.read("comm").trim_ascii()).into())
    }

    pub fn words(self) -> Vec<String> {
        let line = self.read("cmdline");
        let words = line.split(|&byte| byte == 0).filter(|word| !word.is_empty());
        words.map(|word| String::from_utf8_lossy(word).into()).collect()
    }

    /// Whether it was started with this process's value of the variable.
    pub fn shares(self, variable: &str) -> bool {
        let value = std::env::var_os(variable).unwrap_or_default();
        let assignment = [variable.as_bytes(), b"=", value.as_bytes()].concat();
        self.read("environ").split(|&byte| byte == 0).any(|it| it == assignment)
    }
}

/// Nearest first. A search mostly ends at the parent, so nothing is read ahead.
pub(crate) fn ancestors() -> impl Iterator<Item = Process> {
    let mut last: Option<Process> = None;
    std::iter::from_fn(move || {
        last = last.map_or(Some(Process(std::os::unix::process::parent_id())), Process::parent);
        last
    })
}
