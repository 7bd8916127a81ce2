! Arrays whose memory may be a GPU's, as suite/memory.h describes, through mpi_f08.
program buffers
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  interface
    type(c_ptr) function new_buffer(length, first) bind(c)
      import
      integer(c_int), value :: length, first
    end function
    subroutine check_buffer(buffer, length, stride, first, step) bind(c)
      import
      type(c_ptr), value :: buffer
      integer(c_int), value :: length, stride, first, step
    end subroutine
  end interface
  integer, parameter :: length = 1000
  integer, pointer, contiguous :: sent(:), received(:)
  character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
  type(MPI_Request) :: requests(2)
  integer :: rank, ranks, used, i

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call c_f_pointer(new_buffer(length, 1000 * rank), sent, [length])
  call c_f_pointer(new_buffer(length, -7), received, [length])
  call MPI_Irecv(received, length, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1))
  call MPI_Isend(sent, length, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2))
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  call check_buffer(c_loc(received), length, 1, 1000 * (1 - rank), 1)
  call MPI_Allreduce(MPI_IN_PLACE, sent, length, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call check_buffer(c_loc(sent), length, 1, 1000, 2)
  ! One section that a datatype describes, and one that is copied. Without subarrays, the compiler would copy them itself.
  if (MPI_SUBARRAYS_SUPPORTED) then
    call MPI_Sendrecv(sent(::2), length / 2, MPI_INTEGER, 1 - rank, 0, received, length / 2, MPI_INTEGER, 1 - rank, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call check_buffer(c_loc(received), length / 2, 1, 1000, 4)
    call MPI_Allreduce(MPI_IN_PLACE, sent(::2), length / 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check_buffer(c_loc(sent), length / 2, 2, 2000, 8)
  end if

  call MPI_Get_library_version(version, used)
  do i = 1, used
    if (version(i:i) < ' ') version(i:i) = ' '
  end do
  if (rank == 0) print '(a, i0, 2a)', 'ran on ', ranks, ' ranks: ', version(:used)
  call MPI_Finalize()
end program
