//! Process initialization, creation and management.

mod lifecycle;
mod sessions;
mod spawn;

pub use super::communicators::comm_disconnect;
pub use super::gpus::memory_kinds::session_get_info;
pub use lifecycle::*;
pub use sessions::*;
pub use spawn::*;
