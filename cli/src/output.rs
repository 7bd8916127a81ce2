//! What the commands print.

use anyhow::Result;
use std::io::Write;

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
