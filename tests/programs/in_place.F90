! The sentinels of mpif.h, as a program or, with -DPLUGIN=NAME, as a function of that name for C.
#ifdef PLUGIN
function PLUGIN() bind(C) result(status)
#endif
implicit none
include 'mpif.h'
integer :: status, rank, total, e, requests(9)
logical :: has_started
character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: version
call MPI_Initialized(has_started, e)
if (.not. has_started) call MPI_Init(e)
call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
total = rank + 1
call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
requests = MPI_REQUEST_NULL
call MPI_Waitall(9, requests, MPI_STATUSES_IGNORE, e)
if (total /= 3 .or. any(MPI_STATUSES_IGNORE /= 0)) error stop 1
#ifdef PLUGIN
status = 0
#else
call MPI_Barrier(MPI_COMM_WORLD, e)
call PMPI_Barrier(MPI_COMM_WORLD, e)
call MPI_Get_library_version(version, total, e)
do e = 1, total
  if (version(e:e) < ' ') version(e:e) = ' '
end do
if (rank == 0) write (*, '(2a)') 'ran on 2 ranks: ', trim(version)
call MPI_Finalize(e)
#endif
end
