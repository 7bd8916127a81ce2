//! The auditor makes a preloaded tool depend on this library in place of its MPI. So this constructor runs
//! before the tool's, and gives the tool the backend without making that global. A front may come much
//! later, or never.

use anympi_backends::{open_for_tools, settings};
use std::sync::OnceLock;

static OPENED: OnceLock<Vec<usize>> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    match open_for_tools() {
        Ok(opened) => drop(OPENED.set(opened)),
        Err(error) => {
            settings::say(error);
            std::process::exit(1);
        }
    }
}

/// Tells a front what was loaded for the backend: each library's dynamic section, and then 0.
#[unsafe(no_mangle)]
extern "C" fn anympi_opened_for_tools(index: usize) -> usize {
    OPENED.get().and_then(|opened| opened.get(index)).map_or(0, |&dynamic| dynamic)
}
