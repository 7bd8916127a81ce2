//! The tables, the loaded backend, and each ABI's encoding of values.

pub mod arguments;
mod backend;
mod calls;
mod codec;
mod demands;
mod direct;
mod dynamic;
mod exports;
mod front;
mod functions;
pub mod predefined;
mod result;
mod state;
mod status;
mod tables;
pub mod trampolines;
mod values;

pub use backend::{Backend, backend, probe_status_layout};
pub use codec::{Canonical, Codec, Emulated, StatusOn, sentinel};
pub use demands::Demand;
pub use direct::Direct;
pub use dynamic::DynCodec;
pub use exports::{publish_exports, withdraw_exports};
pub use front::{CallbackHandle, Exporting, ExtentRule, Front, FrontCodec, PredefinedIntegers};
pub use functions::{ALL, COUNT, ErrorsGo, Function, Relation};
pub use result::{Error, Result, raised, stop};
pub use state::{HAS_WORLD, LIBRARY, STARTED, has, has_quirk, has_started, has_world, library};
pub use status::{StatusOf, UNWRITTEN_ENVELOPE, copy_status};
pub use tables::{BACKEND, Entry, HUB, MPI, Table};
pub use values::{Encoded, Value, difference};
