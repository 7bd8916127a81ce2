//! Point-to-point communication.

mod backends_buffer;
pub mod buffered;
pub mod emulated;
mod exchange;
mod inspection;
mod statuses;

pub use buffered::*;
pub use exchange::*;
pub use inspection::*;
pub use statuses::*;
