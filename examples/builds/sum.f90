! Adds a number from each rank, and says which MPI carried them.
program add
    use mpi_f08
    implicit none
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
    integer :: rank, ranks, total, length
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call MPI_Allreduce(rank + 1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Get_library_version(version, length)
    length = scan(version, ',' // new_line('')) - 1
    if (rank == 0) print '(i0, a, i0, 2a)', ranks, ' ranks, sum ', total, ', on ', version(:length)
    call MPI_Finalize()
end program
