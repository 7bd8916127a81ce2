//! What the hub keeps of the program's objects, and the objects that it emulates.

pub mod attributes;
pub mod datatypes;
mod emulated;
pub mod groups;
pub mod hidden;
pub mod identity;
pub mod infos;
pub mod integers;
pub mod keyvals;
pub mod operations;
pub mod references;
pub mod requests;
pub mod sessions;
