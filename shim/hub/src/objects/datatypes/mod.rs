//! Datatypes as the front's vendor would make them, whatever the backend does.

mod availability;
pub mod bounds;
pub mod composite;
pub mod ordinary;
mod queries;
mod recipe;
pub mod records;

pub use availability::{OPTIONAL, absence, is_absent, is_substituted, probe};
pub use composite::Temporary;
pub use queries::{extent_of, name_of, size_of_type, span_of};
pub use recipe::Recipe;
