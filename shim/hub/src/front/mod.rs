//! What a front's crate builds on.

mod choice;
mod exports;
mod introspection;
mod loading;
mod services;

pub use crate::chapters::gpus;
pub use crate::chapters::process::finalize_at_exit;
pub use anympi_bridge::Services;
pub use exports::{Exports, TITLE, arrive, duplicate_attribute, first_call};
pub use introspection::{Service, is_supported, service};
pub use loading::Exported;
