//! What the commands print.

use anyhow::Result;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

/// A reader that has gone, as `head` does, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match std::io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn show(report: &(impl serde::Serialize + std::fmt::Display), json: bool) -> Result<()> {
    print(if json { serde_json::to_string_pretty(report)? + "\n" } else { report.to_string() })
}

/// Prints a command with the variables that it changes, as a shell would take it.
pub fn print_command(start: &str, command: &Command) -> Result<()> {
    let (set, unset): (Vec<_>, Vec<_>) = command.get_envs().partition(|(_, value)| value.is_some());
    let unset = unset.iter().filter(|(name, _)| std::env::var_os(name).is_some());
    let mut words = Vec::from_iter(unset.flat_map(|(name, _)| ["-u".into(), OsString::from(name)]));
    words.extend(
        set.iter().map(|&(name, value)| [name, value.unwrap_or_default()].join(OsStr::new("="))),
    );
    if !words.is_empty() {
        words.insert(0, "env".into());
    }
    words.extend([command.get_program()].into_iter().chain(command.get_args()).map(OsString::from));
    // shlex quotes these too, which makes the line hard to read.
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+,-./:=@_".contains(byte);
    let quoted = words.iter().map(|word| word.as_bytes()).map(|word| match word {
        [_, ..] if word.iter().all(is_plain) => Ok(word.into()),
        _ => shlex::bytes::try_quote(word),
    });
    let line = quoted.collect::<Result<Vec<_>, _>>()?.join(&b' ');
    // The start may be that of a comment, which a word's line break would end.
    let lines = Vec::from_iter(line.split(|&byte| byte == b'\n'));
    print([start.as_bytes(), &lines.join(format!("\n{start}").as_bytes()), b"\n"].concat())
}
