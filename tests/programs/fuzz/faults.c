/* Which backend has which of the faults. docs/backends.md describes them. */
#include "fuzz.h"
#ifdef ANYMPI_MPI_H
#include <anympi.h>
#define IS_OWN(function) (anympi_function(function) == ANYMPI_NATIVE)
#else
#define IS_OWN(function) 1
#endif

Faults faults_of_backend(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    int is_open_mpi = strstr(version, "Open MPI") != NULL, is_mpich = !is_open_mpi;
    return (Faults){
        .mixes_up_replacements = is_mpich && IS_OWN("MPI_Isendrecv"),
        .leaves_exchanges_without_envelope = is_mpich && IS_OWN("MPI_Isendrecv"),
        .loses_partitions_in_arrays = is_mpich && IS_OWN("MPI_Psend_init"),
        .fails_to_test_collectives = is_mpich && IS_OWN("MPI_Bcast_init"),
        .ends_persistent_requests_by_inspection = is_mpich && IS_OWN("MPI_Request_get_status_all"),
        .waits_for_buffers_in_disconnect = is_mpich && (IS_OWN("MPI_Buffer_flush") || strstr(version, "\t3.4")),
        .loses_flushes_in_arrays = is_mpich && IS_OWN("MPI_Buffer_flush"),
        .needs_comm_for_collectives = is_open_mpi,
        .needs_comm_for_messages = strstr(version, "Intel") != NULL,
        .crashes_on_freed_synchronous_sends = strstr(version, "MVAPICH") != NULL,
        .fails_to_merge_with_threads = is_mpich,
        .hangs_in_idup_with_threads = strstr(version, "Intel") != NULL,
        .makes_comms_one_at_a_time = is_open_mpi,
        .blocks_all_while_making_from_groups = is_open_mpi && IS_OWN("MPI_Comm_create_from_group"),
    };
}
