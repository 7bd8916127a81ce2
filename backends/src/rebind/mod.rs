//! Keeps the backend from calling us. Every MPI library calls MPI names through its own
//! relocations, which the dynamic loader binds to the front, with the wrong ABI. So we point them
//! back at the backend, in the library itself and in whatever it opens later.
//!
//! `RTLD_DEEPBIND` would do the same, but breaks `environ`, preloaded allocators and ASan.

mod exit_handlers;
mod exposure;
mod handle;
mod image;
mod isolation;
mod plugins;
mod windows;

pub use exit_handlers::{hold_exit_handlers, run_exit_handlers};
pub(crate) use exposure::{backends_libraries, note_as_backends};
pub use handle::{Handle, program_search_path, symbol_at};
pub use image::{Image, page_size};
pub use isolation::watch_loader;
pub(crate) use isolation::{isolate, loaded, new_libraries, open};
pub use windows::keep_window_bases;
