! The one-rank patterns of patterns.c, for the module that -DUSE_mpi or -DUSE_mpi_f08 chooses.
module patterns
use, intrinsic :: iso_c_binding
#ifdef USE_mpi_f08
use mpi_f08
implicit none
type(MPI_Comm) :: alone
type(MPI_Datatype) :: two_ints
type(MPI_Win) :: window
type(MPI_Request) :: requests(64)
type(MPI_Status) :: status, statuses(64)
#else
use mpi
implicit none
integer :: alone, two_ints, requests(64), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 64)
#endif
integer, asynchronous :: source(2) = 5, sink(32)
integer, asynchronous :: wide(2000000), other(2000000)
integer :: e
character(len=20) :: chosen

contains

integer(c_int) function run(n) bind(C)
  integer(c_long), value :: n
  integer(c_long) :: i
  integer :: tag
  sink = -1
  select case (chosen)
  case ('rank')
    do i = 1, n
      call MPI_Comm_rank(MPI_COMM_WORLD, sink(1), e)
    end do
  case ('send')
    do i = 1, n
      call MPI_Send(source, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, e)
    end do
  case ('send_user')
    do i = 1, n
      call MPI_Send(source, 1, two_ints, MPI_PROC_NULL, 0, alone, e)
    end do
  case ('recv')
    do i = 1, n
      call MPI_Recv(sink, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, status, e)
    end do
  case ('allreduce')
    do i = 1, n
      call MPI_Allreduce(source, sink, 1, MPI_INTEGER, MPI_SUM, alone, e)
    end do
    if (sink(1) /= 5) e = -1
  case ('isend_wait')
    do i = 1, n
      call MPI_Isend(source, 1, MPI_INTEGER, MPI_PROC_NULL, 0, alone, requests(1), e)
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE, e)
    end do
  case ('window')
    do i = 1, n
      do tag = 1, 32
        call MPI_Irecv(sink(tag), 1, MPI_INTEGER, 0, tag, alone, requests(tag), e)
      end do
      do tag = 1, 32
        call MPI_Isend(source, 1, MPI_INTEGER, 0, tag, alone, requests(32 + tag), e)
      end do
      call MPI_Waitall(64, requests, statuses, e)
    end do
    if (any(sink /= 5)) e = -1
#ifdef USE_mpi_f08
  case ('section_10', 'section_1000000')
    read (chosen(9:), *) tag
    do i = 1, n
      call MPI_Sendrecv(wide(1:2 * tag:2), tag, MPI_INTEGER, 0, 0, other(2:2 * tag:2), tag, MPI_INTEGER, 0, 0, alone, status, e)
    end do
  case ('put_10', 'put_1000000')
    read (chosen(5:), *) tag
    do i = 1, n
      call MPI_Put(wide(1:2 * tag:2), tag, MPI_INTEGER, 0, 0_8, tag, MPI_INTEGER, window, e)
      call MPI_Win_fence(0, window, e)
    end do
#endif
  case default
    e = -1
  end select
  run = merge(1, 0, e == MPI_SUCCESS)
end function

type(c_funptr) function find_pattern(name) bind(C)
  character(kind=c_char) :: name(*)
  integer :: i
  chosen = ''
  do i = 1, len(chosen)
    if (name(i) == c_null_char) exit
    chosen(i:i) = name(i)
  end do
  find_pattern = c_funloc(run)
end function

integer(c_int) function begin_patterns() bind(C)
  type(c_ptr) :: memory
  call MPI_Init(e)
  call MPI_Comm_dup(MPI_COMM_SELF, alone, e)
  call MPI_Type_contiguous(2, MPI_INTEGER, two_ints, e)
  call MPI_Type_commit(two_ints, e)
#ifdef USE_mpi_f08
  call MPI_Win_allocate(4000000_8, 4, MPI_INFO_NULL, alone, memory, window, e)
  call MPI_Win_fence(0, window, e)
#endif
  begin_patterns = 0
end function

subroutine end_patterns() bind(C)
#ifdef USE_mpi_f08
  call MPI_Win_free(window, e)
#endif
  call MPI_Type_free(two_ints, e)
  call MPI_Finalize(e)
end subroutine
end module
