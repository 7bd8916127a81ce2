//! The harness: backends, compiled programs, and jobs with a timeout.

mod backend;
mod job;
mod program;

pub use backend::{Backend, backend, backends, core_names};
pub use job::{Job, Outcome};
pub use program::{compile, patched, program};

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), PathBuf::from)
}

/// A path in `TEST_PREFIX`, or in an installation of the current sources.
pub fn installed(path: &str) -> PathBuf {
    static PREFIX: OnceLock<PathBuf> = OnceLock::new();
    let prefix = PREFIX.get_or_init(|| {
        if let Some(given) = std::env::var_os("TEST_PREFIX") {
            return given.into();
        }
        let prefix = target().join("prefix");
        Job::new(root().join("scripts/install.sh")).arg(&prefix).within(1200).succeeds();
        prefix
    });
    prefix.join(path)
}

/// The `anympi` command, with these words for a start.
pub fn anympi(words: &str) -> Job {
    Job::new(installed("bin/anympi")).args(words.split_whitespace())
}

/// A shell that takes the variables of `anympi env`, and becomes what the caller adds.
pub fn after_env(options: &str) -> Job {
    let script = format!(r#"variables=$("$0" env {options}) && eval "$variables" && exec "$@""#);
    Job::new("sh").args(["-c", &script]).arg(installed("bin/anympi"))
}
