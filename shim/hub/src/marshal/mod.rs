//! What the generated stubs do to each kind of argument, between an outer codec `O`, which is the
//! caller's, and an inner one `I`.

mod arrays;
pub mod blocks;
mod infos;
pub mod large_counts;
pub mod lengths;
mod outputs;
pub mod quick;
mod results;
mod status;
mod text;

pub use arrays::{OutputArray, Requests, Scratch, datatypes, input_array};
pub use infos::{InfoCopies, InfoCopy, adopt_info};
pub use outputs::{Output, Updated, peek};
pub use results::*;
pub use status::{GivenStatus, NewStatuses, is_ignored};
pub use text::{LimitedText, limits};
