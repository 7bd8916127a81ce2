//! The `ANYMPI_` variables.

use crate::Error;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// A rank leaves its process id and its place in the job here, for its children.
pub(crate) const MARK: &str = "ANYMPI_PARENT_RANK";
/// Lists the variables of a launcher's that anympi has made up, for programs that read them.
pub(crate) const RANK_ALIASES: &str = "ANYMPI_RANK_ALIASES";

/// A variable's value without the spaces around it. An empty one counts as unset.
pub fn value(variable: &str) -> Option<OsString> {
    let value = std::env::var_os(variable)?;
    let trimmed = value.as_bytes().trim_ascii();
    (!trimmed.is_empty()).then(|| OsStr::from_bytes(trimmed).to_owned())
}

/// The words of a variable, in lower case.
pub fn words(variable: &str) -> Vec<String> {
    let text = value(variable).unwrap_or_default().to_string_lossy().to_lowercase();
    text.split([',', ' ', ':']).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Whether a switch is on. One that is not set is off.
pub fn is_on(variable: &'static str) -> Result<bool, Error> {
    match words(variable).join(" ").as_str() {
        "1" | "yes" | "true" | "on" => Ok(true),
        "" | "0" | "no" | "false" | "off" => Ok(false),
        other => Err(Error::Setting { variable, value: other.into(), expected: "1 or 0" }),
    }
}

/// The entries of a variable that lists paths as `PATH` does.
pub fn paths(variable: &str) -> Vec<PathBuf> {
    let list = value(variable).unwrap_or_default();
    std::env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect()
}

/// All that are set, with their values.
pub fn all() -> impl Iterator<Item = (OsString, OsString)> {
    let is_setting = |name: &OsStr| {
        name.as_bytes().starts_with(b"ANYMPI_") && name != MARK && name != RANK_ALIASES
    };
    std::env::vars_os().filter(move |(name, _)| is_setting(name))
}

/// What `ANYMPI_LOG` asks for.
#[derive(Clone, Copy, Default)]
pub struct Log {
    pub load: bool,
    pub calls: bool,
}

impl Log {
    pub fn from_environment() -> Result<Self, Error> {
        let mut log = Self::default();
        for word in words("ANYMPI_LOG") {
            match word.as_str() {
                "load" => log.load = true,
                "calls" => log.calls = true,
                _ => {
                    return Err(Error::Setting {
                        variable: "ANYMPI_LOG",
                        value: word,
                        expected: "load, calls or both",
                    });
                }
            }
        }
        Ok(log)
    }

    pub fn load(self, message: std::fmt::Arguments) {
        if self.load {
            say(message);
        }
    }
}

/// Prints a line on stderr in one write, so that the lines of several ranks do not mix.
pub fn say(message: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(format!("anympi: {message}\n").as_bytes());
}
