//! A module for each chapter of the spec that has hand-written code: the corrections to the functions that
//! are marked `hub` or `local`, and the fill-ins for those marked `fill`. One generic function serves both
//! forms of a `large` entry, and all the entries that name it with `by`.

pub mod abi;
pub mod bindings;
pub mod caching;
pub mod collectives;
pub mod communicators;
pub mod datatypes;
pub mod deprecated;
pub mod environment;
pub mod external;
pub mod gpus;
pub mod info;
pub mod io;
pub mod one_sided;
pub mod partitioned;
pub mod point_to_point;
pub mod process;
pub mod tools;
pub mod vendors;
