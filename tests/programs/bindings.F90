! One program for the three Fortran bindings, chosen with -DMPIFH, -DUSE_MPI or -DUSE_F08.
#if defined USE_F08
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, n) type(MPI_Status) :: name(n)
#define FIELD(status, field) status%field
#define FIELD_AT(statuses, i, field) statuses(i)%field
#define AS_INTEGER(handle) handle%MPI_VAL
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, n) integer :: name(MPI_STATUS_SIZE, n)
#define FIELD(status, field) status(field)
#define FIELD_AT(statuses, i, field) statuses(field, i)
#define AS_INTEGER(handle) handle
#endif
! Without an interface, some compilers refuse the attribute.
#ifdef MPIFH
#define LASTING
#else
#define LASTING , asynchronous
#endif
#define CHECK(condition) call check(condition, __LINE__)

module cases
use, intrinsic :: iso_c_binding
#if defined USE_F08
use mpi_f08
#elif defined USE_MPI
use mpi
#endif
implicit none
#ifdef MPIFH
include 'mpif.h'
#endif
integer :: rank, peer, e, calls, by_address
HANDLE(MPI_Comm) :: expected_comm
HANDLE(MPI_Datatype) :: expected_type

interface
  subroutine c_side(comm, keyval, request, status, ignore) bind(C)
    import
    integer(c_int) :: comm, keyval, request
    type(*) :: status(*), ignore(*)
  end subroutine
  subroutine c_report() bind(C)
  end subroutine
end interface

contains

subroutine check(holds, line)
  logical, intent(in) :: holds
  integer, intent(in) :: line
  if (holds) return
  write (0, *) 'not so at line', line
  error stop 1
end subroutine

subroutine messages()
  STATUS(status)
  STATUSES(statuses, 3)
  HANDLE(MPI_Request) :: requests(3)
  integer LASTING :: in(2)
  integer :: count, index, indices(3)
  logical :: flag
  call MPI_Sendrecv(rank, 1, MPI_INTEGER, peer, 4, in, 2, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, &
                    MPI_COMM_WORLD, status, e)
  call MPI_Get_count(status, MPI_INTEGER, count, e)
  CHECK(in(1) == peer .and. count == 1 .and. e == MPI_SUCCESS)
  CHECK(FIELD(status, MPI_SOURCE) == peer .and. FIELD(status, MPI_TAG) == 4)
  call MPI_Recv(in, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, status, e)
  CHECK(FIELD(status, MPI_SOURCE) == MPI_PROC_NULL)

  requests = MPI_REQUEST_NULL
  call MPI_Irecv(in(1), 1, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, requests(2), e)
  call MPI_Irecv(in(2), 1, MPI_INTEGER, peer, 2, MPI_COMM_WORLD, requests(3), e)
  call MPI_Testany(3, requests, index, flag, MPI_STATUS_IGNORE, e)
  CHECK(.not. flag .and. index < 0)
  call MPI_Barrier(MPI_COMM_WORLD, e)
  call MPI_Send(rank, 1, MPI_INTEGER, peer, 2, MPI_COMM_WORLD, e)
  call MPI_Waitany(3, requests, index, status, e)
  CHECK(index == 3 .and. requests(3) == MPI_REQUEST_NULL)
  call MPI_Barrier(MPI_COMM_WORLD, e)
  call MPI_Send(rank, 1, MPI_INTEGER, peer, 1, MPI_COMM_WORLD, e)
  call MPI_Waitsome(3, requests, count, indices, statuses, e)
  CHECK(count == 1 .and. indices(1) == 2 .and. FIELD_AT(statuses, 1, MPI_TAG) == 1)
  call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, e)
  CHECK(FIELD_AT(MPI_STATUSES_IGNORE, 1, MPI_TAG) == 0 .and. FIELD(MPI_STATUS_IGNORE, MPI_TAG) == 0)
end subroutine

subroutine sentinels()
  HANDLE(MPI_Datatype) :: absolute, members(1)
  HANDLE(MPI_Comm) :: graph
  integer(MPI_ADDRESS_KIND) :: addresses(1)
  integer :: sum, in, out
  logical :: weighted
  sum = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
  CHECK(sum == 3)
  by_address = 9 * peer
  members = MPI_INTEGER
  call MPI_Get_address(by_address, addresses(1), e)
  call MPI_Type_create_struct(1, [1], addresses, members, absolute, e)
  call MPI_Type_commit(absolute, e)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, MPI_COMM_WORLD, e)
  call MPI_Type_free(absolute, e)
  CHECK(by_address == 9 .and. absolute == MPI_DATATYPE_NULL)
  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [peer], MPI_UNWEIGHTED, 1, [peer], &
                                      MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, e)
  call MPI_Dist_graph_neighbors_count(graph, in, out, weighted, e)
  CHECK(in == 1 .and. .not. weighted)
  call MPI_Comm_free(graph, e)
end subroutine

subroutine strings()
  HANDLE(MPI_Info) :: info
  HANDLE(MPI_File) :: file
  character(len=MPI_MAX_OBJECT_NAME) :: name
  character(len=12) :: value
  integer :: length
  logical :: flag
  name = repeat('x', len(name))
  call MPI_Comm_set_name(MPI_COMM_SELF, 'two words  ', e)
  call MPI_Comm_get_name(MPI_COMM_SELF, name, length, e)
  CHECK(name == 'two words' .and. length == 9)
  call MPI_Info_create(info, e)
  call MPI_Info_set(info, '  key ', ' a b  ', e)
  value = 'untouched'
  call MPI_Info_get(info, 'other', len(value), value, flag, e)
  CHECK(.not. flag .and. value == 'untouched')
  call MPI_Info_get(info, 'key', len(value), value, flag, e)
  CHECK(flag .and. value == 'a b')
  call MPI_File_open(MPI_COMM_WORLD, 'data   ', MPI_MODE_CREATE + MPI_MODE_RDWR, info, file, e)
  inquire (file='data', exist=flag)
  call MPI_File_close(file, e)
  CHECK(flag .and. file == MPI_FILE_NULL)
  call MPI_Info_free(info, e)
end subroutine

#ifdef USE_F08
subroutine keep_digits(in_address, inout_address, length, datatype)
  type(c_ptr), value :: in_address, inout_address
  integer, pointer :: in, inout
#else
subroutine keep_digits(in, inout, length, datatype)
  integer :: in, inout
#endif
  integer :: length
  HANDLE(MPI_Datatype) :: datatype
#ifdef USE_F08
  call c_f_pointer(in_address, in)
  call c_f_pointer(inout_address, inout)
#endif
  CHECK(length == 1 .and. datatype == expected_type)
  inout = inout + 10 * in
end subroutine

subroutine on_error(comm, code)
  HANDLE(MPI_Comm) :: comm
  integer :: code
  if (comm == expected_comm .and. code == MPI_ERR_IO) calls = calls + 1
end subroutine

#if defined USE_F08 && defined INTEL_MODULES
! Intel MPI's interface departs from the standard, so only one byte of the flag is written.
subroutine add_state(comm, keyval, state, old, new, flag, ierror) bind(C)
  logical(c_bool) :: flag
#else
subroutine add_state(comm, keyval, state, old, new, flag, ierror)
  logical :: flag
#endif
  HANDLE(MPI_Comm) :: comm
  integer :: keyval, ierror
  integer(MPI_ADDRESS_KIND) :: state, old, new
  new = old + state
  flag = comm == expected_comm
  ierror = MPI_SUCCESS
end subroutine

subroutine describe(state, status, ierror)
  integer(MPI_ADDRESS_KIND) :: state
  STATUS(status)
  integer :: ierror
  FIELD(status, MPI_SOURCE) = MPI_PROC_NULL
  FIELD(status, MPI_TAG) = int(state)
  call MPI_Status_set_cancelled(status, .false., ierror)
end subroutine

subroutine forget(state, ierror)
  integer(MPI_ADDRESS_KIND) :: state
  integer :: ierror
  calls = calls + 1
  ierror = MPI_SUCCESS
end subroutine

subroutine cancel(state, is_complete, ierror)
  integer(MPI_ADDRESS_KIND) :: state
  logical :: is_complete
  integer :: ierror
  ierror = MPI_SUCCESS
end subroutine

subroutine callbacks()
  HANDLE(MPI_Op) :: op
  HANDLE(MPI_Errhandler) :: handler
  HANDLE(MPI_Request) :: request
  STATUS(status)
  integer(MPI_ADDRESS_KIND) :: state
  integer :: number
  calls = 0
  call MPI_Type_contiguous(1, MPI_INTEGER, expected_type, e)
  call MPI_Type_commit(expected_type, e)
  call MPI_Op_create(keep_digits, .false., op, e)
  call MPI_Allreduce(rank + 1, number, 1, expected_type, op, MPI_COMM_WORLD, e)
  call MPI_Op_free(op, e)
  call MPI_Comm_dup(MPI_COMM_WORLD, expected_comm, e)
  call MPI_Comm_create_errhandler(on_error, handler, e)
  call MPI_Comm_set_errhandler(expected_comm, handler, e)
  call MPI_Comm_call_errhandler(expected_comm, MPI_ERR_IO, e)
  state = 6
  call MPI_Grequest_start(describe, forget, cancel, state, request, e)
  call MPI_Grequest_complete(request, e)
  call MPI_Wait(request, status, e)
  CHECK(number == 12 .and. calls == 2 .and. FIELD(status, MPI_TAG) == 6)
end subroutine

subroutine attributes()
  HANDLE(MPI_Comm) :: copy
  integer(MPI_ADDRESS_KIND), parameter :: wide = 2_8**40
  integer(MPI_ADDRESS_KIND) :: value
  integer :: keyval, narrow
  logical :: flag
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, value, flag, e)
  CHECK(flag .and. value == MPI_ANY_SOURCE)
  call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN, keyval, 5_8, e)
  call MPI_Comm_set_attr(expected_comm, keyval, wide, e)
  call MPI_Comm_dup(expected_comm, copy, e)
  call MPI_Comm_get_attr(copy, keyval, value, flag, e)
  CHECK(flag .and. value == wide + 5)
  call MPI_Comm_free(copy, e)
#ifndef USE_F08
  call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, keyval, 0, e)
  call MPI_Attr_put(expected_comm, keyval, -7, e)
  call MPI_Comm_dup(expected_comm, copy, e)
  call MPI_Attr_get(copy, keyval, narrow, flag, e)
  call MPI_Comm_get_attr(copy, keyval, value, flag, e)
  CHECK(flag .and. narrow == -7 .and. value == -7)
#endif
end subroutine

#ifndef WITHOUT_C
subroutine with_c()
  HANDLE(MPI_Request) :: request
  STATUSES(statuses, 1)
  integer(MPI_ADDRESS_KIND) :: value
  integer LASTING :: in
  integer :: keyval
  logical :: flag
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, 0_8, e)
  call MPI_Comm_set_attr(expected_comm, keyval, 55_8, e)
  call MPI_Irecv(in, 1, MPI_INTEGER, MPI_ANY_SOURCE, 8, expected_comm, request, e)
  call c_side(AS_INTEGER(expected_comm), keyval, AS_INTEGER(request), statuses, MPI_STATUSES_IGNORE)
  call MPI_Comm_get_attr(expected_comm, keyval, value, flag, e)
  CHECK(in == 77 .and. request == MPI_REQUEST_NULL .and. value == 66)
  CHECK(FIELD_AT(statuses, 1, MPI_SOURCE) == rank .and. FIELD_AT(statuses, 1, MPI_TAG) == 8)
end subroutine
#endif

subroutine numbers()
  HANDLE(MPI_Comm) :: grid
  HANDLE(MPI_Group) :: world, last
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Datatype) :: types(2)
  integer LASTING :: got(2), own(2), counts(2), places(2)
  integer :: dims(2), coords(2), pair(2), ranges(3, 1), bytes
  logical :: periods(2), both, either
  dims = [0, 1]
  call MPI_Dims_create(2, 2, dims, e)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, [.false., .true.], .false., grid, e)
  call MPI_Cart_get(grid, 2, dims, periods, coords, e)
  CHECK(all(dims == [2, 1]) .and. all(periods .eqv. [.false., .true.]) .and. all(coords == [rank, 0]))
  call MPI_Cart_rank(grid, [1, 5], bytes, e)
  call MPI_Comm_free(grid, e)
  CHECK(bytes == 1)
  ranges(:, 1) = [1, 1, 1]
  call MPI_Comm_group(MPI_COMM_WORLD, world, e)
  call MPI_Group_range_incl(world, 1, ranges, last, e)
  call MPI_Group_translate_ranks(world, 2, [0, 1], last, pair, e)
  CHECK(all(pair == [MPI_UNDEFINED, 0]))
  call MPI_Allreduce(rank == 0, both, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, e)
  call MPI_Allreduce(rank == 0, either, 1, MPI_LOGICAL, MPI_LOR, MPI_COMM_WORLD, e)
  CHECK(either .and. .not. both)
  call MPI_Allreduce(rank >= 0, both, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, e)
  call MPI_Allreduce([huge(rank) - peer, -rank - 1], pair, 1, MPI_2INTEGER, MPI_MAXLOC, MPI_COMM_WORLD, e)
  CHECK(both .and. all(pair == [huge(rank), -2]))
  own = [rank, huge(rank)]
  counts = 1
  places = [1, 0]
  call MPI_Ialltoallv(own, counts, places, MPI_INTEGER, got, counts, places, MPI_INTEGER, MPI_COMM_WORLD, request, e)
  call MPI_Wait(request, MPI_STATUS_IGNORE, e)
  CHECK(all(got == merge([huge(rank), huge(rank)], [1, 0], rank == 0)))
  types = MPI_INTEGER
  call MPI_Type_size(MPI_INTEGER, bytes, e)
  call MPI_Alltoallw(MPI_IN_PLACE, counts, places, types, own, counts, [0, bytes], types, MPI_COMM_WORLD, e)
  CHECK(all(own == merge([0, 1], [huge(rank), huge(rank)], rank == 0)))
end subroutine

#ifndef MPIFH
subroutine pointers_and_sizes()
  type(c_ptr) :: address
  double precision, pointer :: memory(:)
  integer :: bytes
  call MPI_Alloc_mem(16_8, MPI_INFO_NULL, address, e)
  call c_f_pointer(address, memory, [2])
  memory = MPI_Wtime()
  call MPI_Sizeof(memory, bytes, e)
  CHECK(bytes == 8 .and. memory(2) <= MPI_Wtime())
  call MPI_Free_mem(memory, e)
end subroutine
#endif

#ifdef USE_F08
subroutine sections()
  type(MPI_Request) :: requests(2)
  type(MPI_Win) :: window
  integer LASTING :: grid(4, 5), exposed(16)
  integer :: i, round
  if (.not. MPI_SUBARRAYS_SUPPORTED) return
  grid = reshape([(100 * rank + i, i = 1, 20)], shape(grid))
  call MPI_Irecv(grid(2, :), 4, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
  grid(2, 5) = -1
  call MPI_Isend(grid(1, 5:1:-1), 4, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2))
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  CHECK(all(grid(2, :) == [100 * peer + [17, 13, 9, 5], -1]))

  call MPI_Recv_init(grid(3, 1:3:2), 2, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
  call MPI_Send_init(grid(4, 1:2), 2, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2))
  do round = 1, 2
    grid(4, 1:2) = [round, rank]
    call MPI_Startall(2, requests)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    CHECK(all(grid(3, 1:3) == [round, 100 * rank + 7, peer]))
  end do
  call MPI_Request_free(requests(1))
  call MPI_Request_free(requests(2))
  call MPI_Allreduce(MPI_IN_PLACE, grid(1, :), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  CHECK(all(grid(1, :) == 100 + 2 * [1, 5, 9, 13, 17]))

  exposed = [(10 * rank + i, i = 1, 16)]
  call MPI_Win_create(exposed, 64_8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
  call MPI_Win_fence(0, window)
  call MPI_Get(grid(4, :), 3, MPI_INTEGER, peer, 0_8, 3, MPI_INTEGER, window)
  call MPI_Win_fence(0, window)
  CHECK(all(grid(4, 1:4) == [10 * peer + [1, 2, 3], 100 * rank + 16]))
  call MPI_Win_free(window)
end subroutine

#ifdef LARGE_COUNTS
subroutine large_counts()
  type(MPI_Status) :: status
  type(MPI_Datatype) :: huge_type
  integer(MPI_COUNT_KIND) :: count
  integer :: in(2)
  call MPI_Sendrecv([3, 4], 2_8, MPI_INTEGER, peer, 0, in, 2_8**32 + 1, MPI_INTEGER, peer, 0, &
                    comm=MPI_COMM_WORLD, status=status)
  call MPI_Get_count(status, MPI_INTEGER, count)
  CHECK(count == 2 .and. in(2) == 4)
  call MPI_Type_contiguous(2_8**33, MPI_INTEGER, huge_type)
  call MPI_Type_size(huge_type, count)
  CHECK(count == 2_8**35)
  call MPI_Type_free(huge_type)
end subroutine
#endif
#endif
end module

program bindings
use cases
logical :: flag
call MPI_Initialized(flag, e)
CHECK(.not. flag)
call MPI_Init(e)
call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
peer = 1 - rank
call messages()
call sentinels()
call numbers()
call strings()
call callbacks()
call attributes()
#ifndef WITHOUT_C
call with_c()
#endif
#ifndef MPIFH
call pointers_and_sizes()
#endif
#ifdef USE_F08
call sections()
#endif
#if defined USE_F08 && defined LARGE_COUNTS
call large_counts()
#endif
call MPI_Type_free(expected_type, e)
call c_report()
call MPI_Finalize(e)
end program
