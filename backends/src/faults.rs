//! Functions that a release exports although they do not work. The hub fills them in instead.

use crate::Vendor;

pub fn is_faulty(vendor: Vendor, release: [u32; 2], function: &str) -> bool {
    match vendor {
        // They hang or give the wrong status.
        Vendor::Mpich if release < [4, 1] => function.starts_with("MPI_Isendrecv"),
        _ => false,
    }
}
