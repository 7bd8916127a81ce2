//! A program that this command becomes inherits the signals that the command was given.

use anyhow::Error;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;

/// We report a closed pipe ourselves, and must be able to wait for our children.
const OURS: [(libc::c_int, libc::sighandler_t); 2] =
    [(libc::SIGPIPE, libc::SIG_IGN), (libc::SIGCHLD, libc::SIG_DFL)];

static INHERITED: OnceLock<[libc::sighandler_t; OURS.len()]> = OnceLock::new();

/// Rust's runtime ignores `SIGPIPE` before `main`, so this runs before that.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = take_over;

extern "C" fn take_over() {
    // SAFETY: neither disposition is a function.
    INHERITED.get_or_init(|| OURS.map(|(signal, ours)| unsafe { libc::signal(signal, ours) }));
}

/// Returns only if it fails.
pub fn become_program(command: &mut Command) -> Error {
    let restore = || {
        for ((signal, _), &inherited) in OURS.iter().zip(INHERITED.get().into_iter().flatten()) {
            // SAFETY: after an exec, a signal is either ignored or has its default.
            unsafe { libc::signal(*signal, inherited) };
        }
        Ok(())
    };
    // SAFETY: `exec` does not fork.
    let error = unsafe { command.pre_exec(restore) }.exec();
    Error::from(error).context(format!("cannot start {}", command.get_program().display()))
}
