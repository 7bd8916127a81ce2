//! Point-to-point communication.

pub mod buffered;
pub mod emulated;
mod exchange;
mod inspection;
mod statuses;

pub use crate::objects::requests::free_any as request_free;
pub use buffered::*;
pub use exchange::*;
pub use inspection::*;
pub use statuses::*;
