//! Fill-ins: what serves a function that the spec marks `fill` when the backend lacks it.

pub mod buffered;
mod datatypes;
mod environment;
pub mod hidden;
pub mod identity;
pub mod inspection;
mod nonblocking;
pub mod packing;
pub mod partitioned;
pub mod sessions;

// The hub's constructors deal with large counts themselves.
pub use crate::served::{
    type_contiguous, type_create_darray, type_create_hindexed, type_create_hindexed_block,
    type_create_hvector, type_create_indexed_block, type_create_resized, type_create_struct,
    type_create_subarray, type_indexed, type_vector,
};
pub use buffered::*;
pub use datatypes::*;
pub use environment::*;
pub use inspection::{request_get_status_all, request_get_status_any, request_get_status_some};
pub use nonblocking::*;
pub use packing::*;
pub use partitioned::*;
pub use sessions::*;
