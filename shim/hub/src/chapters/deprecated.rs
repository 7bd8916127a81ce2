//! Deprecated interfaces.

pub use super::caching::{comm_create_keyval, comm_get_attr, set_attr};
pub use super::datatypes::type_size;
pub use super::info::{info_get, info_get_valuelen};
