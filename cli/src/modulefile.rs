//! `anympi env --module`. Lmod and Environment Modules both read Tcl.

use crate::audit::Variables;
use anyhow::{Context, Result};
use anympi_linkage::protocol::BACKEND_VARIABLE;
use std::ffi::OsStr;
use std::path::Path;

/// The starts of the variables that are lists, to which the module adds, and their delimiters.
const LISTS: [(&str, char); 4] = [
    ("LD_AUDIT", ':'),
    ("GLIBC_TUNABLES", ':'),
    ("OMPI_MCA_mca_base_env_list", ';'),
    ("PMIX_MCA_pmdl_ompi_include_envars", ','),
];

const FOLDERS: [(&str, &str); 4] = [
    ("PATH", "bin"),
    ("PATH", "lib/anympi/launchers"),
    ("MANPATH", "share/man"),
    ("PKG_CONFIG_PATH", "lib/pkgconfig"),
];

fn delimiter_of(variable: &str) -> Option<char> {
    LISTS.iter().find(|list| variable.starts_with(list.0)).map(|list| list.1)
}

/// A modulefile is for other people's shells, so it must not build on the lists of this one.
pub fn forget_users_lists() {
    let is_setting = |name: &str| name.starts_with("ANYMPI_") && name != BACKEND_VARIABLE;
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| delimiter_of(name).is_some() || is_setting(name)) {
            // SAFETY: the command has no other thread.
            unsafe { std::env::remove_var(name) };
        }
    }
}

/// One word of Tcl, in which nothing is substituted.
fn quoted(text: &OsStr) -> Result<String> {
    let text = text.to_str().with_context(|| format!("a modulefile cannot hold {text:?}"))?;
    let escaped = text.chars().map(|it| match it {
        '\\' | '"' | '$' | '[' | ']' | '{' | '}' => format!("\\{it}"),
        _ if it.is_ascii_control() => format!("\\{:03o}", it as u32),
        _ => it.into(),
    });
    Ok(format!("\"{}\"", String::from_iter(escaped)))
}

pub fn text(prefix: &Path, variables: &Variables) -> Result<String> {
    let version = env!("CARGO_PKG_VERSION");
    let mut text = format!(
        "#%Module1.0\nmodule-whatis \"anympi {version}: any MPI program on any MPI library\"\n"
    );
    for (name, folder) in FOLDERS {
        text += &format!("prepend-path {name} {}\n", quoted(prefix.join(folder).as_os_str())?);
    }
    for (name, value) in variables {
        let command = delimiter_of(name).map(|it| format!("append-path -d \"{it}\""));
        text += &format!("{} {name} {}\n", command.as_deref().unwrap_or("setenv"), quoted(value)?);
    }
    Ok(text)
}
