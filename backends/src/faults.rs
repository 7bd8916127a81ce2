//! The vendors' faults that the hub works round. `tests/cases/translation.rs` shows each natively.

use crate::Vendor;

/// Whether a library exports this function although it does not work.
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

/// Whether a call may return success after an error handler has run. It is taken for granted of every
/// library that the tests have not shown to be free of that.
pub fn may_swallow_errors(vendor: Vendor, release: [u32; 2]) -> bool {
    match vendor {
        Vendor::OpenMpi => false,
        Vendor::Mpich => release > [4, 0],
        Vendor::Intel => release > [2021, 19],
        _ => true,
    }
}

/// Whether `MPI_Session_create_errhandler` is known to work before the first session, as it should.
pub fn makes_handlers_before_init(vendor: Vendor, release: [u32; 2]) -> bool {
    matches!(vendor, Vendor::Mpich | Vendor::OpenMpi) && release >= [5, 0]
}
