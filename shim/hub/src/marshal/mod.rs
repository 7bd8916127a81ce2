//! What the generated stubs do to each kind of argument, between an outer codec `O`, which is the
//! caller's, and an inner one `I`.

mod arrays;
pub mod blocks;
mod infos;
mod inputs;
pub mod large_counts;
pub mod lengths;
mod outputs;
mod results;
mod status;
mod text;

pub use arrays::{
    OutputArray, Requests, Scratch, absent_among, datatypes, input_array, narrowed, unrolled,
};
pub use infos::{InfoCopies, InfoCopy, adopt_info};
pub use inputs::destination;
pub use outputs::{Output, Updated, peek, set_high_half};
pub use results::*;
pub use status::{GivenStatus, NewStatuses, is_ignored, new_status, salvage_status, take_status};
pub use text::{LimitedText, limits};
