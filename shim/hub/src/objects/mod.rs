//! What the hub keeps of the program's objects, and the objects that it emulates.

pub mod attributes;
pub mod channels;
pub mod copies;
pub mod datatypes;
mod emulated;
pub mod groups;
pub mod hidden;
pub mod infos;
pub mod integers;
pub mod keyvals;
pub mod lineage;
pub mod operations;
pub mod outbox;
pub mod references;
pub mod requests;
pub mod sections;
pub mod sessions;
pub mod topologies;
