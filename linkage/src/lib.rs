//! MPI libraries as the dynamic loader sees them. The auditor runs inside the loader, so nothing here
//! may call the C library.

#![no_std]

mod family;
pub mod image;
pub mod names;
pub mod protocol;

pub use family::{Family, TwoAbis};
pub use image::Image;
