//! Process initialization, creation and management.

mod lifecycle;
mod sessions;
mod spawn;

pub use super::communicators::comm_disconnect;
pub use lifecycle::*;
pub use sessions::*;
pub use spawn::*;
