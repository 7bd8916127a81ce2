//! Functions that a library exports although they do not work. The hub fills them in instead.
//! `tests/cases/translation.rs` shows each fault natively.

use crate::Vendor;

pub fn is_faulty(vendor: Vendor, function: &str, is_persistent_collective: bool) -> bool {
    match vendor {
        // It hangs when ranks make several partitioned requests in different orders.
        Vendor::OpenMpi => ["MPI_Psend", "MPI_Precv", "MPI_Pready", "MPI_Parrived"]
            .iter()
            .any(|start| function.starts_with(start)),
        Vendor::Other => false,
        // MPICH and its family leave the status without a source and a tag.
        _ if function.starts_with("MPI_Isendrecv") => true,
        // They give wrong data when ranks start them in different orders.
        _ => vendor == Vendor::Intel && is_persistent_collective,
    }
}
