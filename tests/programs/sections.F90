! Array sections that are not contiguous, in each kind of call. Fortran's own assignments say what is right.
#define CHECK(condition) if (.not. (condition)) error stop __LINE__
program sections
use mpi_f08
implicit none
interface
  subroutine c_report() bind(C)
  end subroutine
  subroutine send_with_unknown_descriptor(datatype, comm, code) bind(C)
    import
    type(MPI_Datatype) :: datatype
    type(MPI_Comm) :: comm
    integer(4) :: code
  end subroutine
end interface
integer :: rank, peer
call MPI_Init()
call MPI_Comm_rank(MPI_COMM_WORLD, rank)
peer = 1 - rank
call every_count()
call other_fields()
call freed_request(1)
call freed_request(2)
call spanning_datatype()
call collectives()
call files()
call refusals()
call c_report()
call MPI_Finalize()
contains

subroutine every_count()
  integer :: cube(4, 5, 6), got(4, 5, 6), flat(36), i, count, received
  type(MPI_Status) :: status
  cube = reshape([(i, i = 1, 120)], shape(cube))
  do count = 0, 36
    got = -1
    call MPI_Sendrecv(cube(2:4, 5:1:-2, 3:6), count, MPI_INTEGER, peer, 0, &
                      got(:, 2:4, 1:6:2), count, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, status)
    call MPI_Get_count(status, MPI_INTEGER, received)
    flat = reshape(cube(2:4, 5:1:-2, 3:6), [36])
    flat(count + 1:) = -1
    CHECK(all(reshape(got(:, 2:4, 1:6:2), [36]) == flat) .and. sum(got) == sum(flat) - 84 .and. received == count)
  end do
end subroutine

subroutine other_fields()
  type, bind(C) :: particle
    integer :: x, v
  end type
  type(particle), asynchronous :: a(8)
  type(MPI_Datatype) :: only_x
  type(MPI_Request) :: request
  call MPI_Type_create_resized(MPI_INTEGER, 0_8, 8_8, only_x)
  call MPI_Type_commit(only_x)
  a = particle(-1, -1)
  call MPI_Irecv(a(1:8:2), 4, only_x, peer, 0, MPI_COMM_WORLD, request)
  a%v = 7
  call MPI_Send([1, 2, 3, 4], 4, MPI_INTEGER, peer, 0, MPI_COMM_WORLD)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  CHECK(all(a(1:8:2)%x == [1, 2, 3, 4]) .and. all(a%v == 7))
  call MPI_Iallgather(MPI_IN_PLACE, 0, only_x, a(2:8:2), 2, only_x, MPI_COMM_WORLD, request)
  a%v = 8
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  CHECK(all(a%v == 8))
  call MPI_Type_free(only_x)
end subroutine

subroutine freed_request(width)
  integer, intent(in) :: width
  integer, asynchronous :: a(8)
  integer :: last
  type(MPI_Datatype) :: row
  type(MPI_Request) :: request
  a = -1
  call MPI_Type_contiguous(width, MPI_INTEGER, row)
  call MPI_Type_commit(row)
  call MPI_Irecv(a(1:8:2), 4 / width, row, peer, 0, MPI_COMM_WORLD, request)
  call MPI_Request_free(request)
  call MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Ssend([1, 2, 3, 4], 4, MPI_INTEGER, peer, 0, MPI_COMM_WORLD)
  call MPI_Sendrecv(rank, 1, MPI_INTEGER, peer, 0, last, 1, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call MPI_F_sync_reg(a)
  CHECK(all(a == [1, -1, 2, -1, 3, -1, 4, -1]))
  call MPI_Type_free(row)
end subroutine

subroutine spanning_datatype()
  integer :: a(600), got(4), i
  type(MPI_Datatype) :: backwards
  a = [(i, i = 1, 600)]
  call MPI_Type_indexed(2, [1, 1], [99, 0], MPI_INTEGER, backwards)
  call MPI_Type_commit(backwards)
  call MPI_Sendrecv(a(1:600:3), 2, backwards, peer, 0, got, 4, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  CHECK(all(got == [298, 1, 598, 301]))
  call MPI_Type_free(backwards)
end subroutine

subroutine collectives()
  double precision, asynchronous :: a(3, 4), b(3, 4)
  type(MPI_Request) :: request
  integer :: round
  a = rank + 1
  b = -1
  call MPI_Bcast(a(1, :), 3, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD)
  call MPI_Gather(a(2, :), 2, MPI_DOUBLE_PRECISION, b(1, :), 2, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD)
  CHECK(all(a(1, :) == [2, 2, 2, rank + 1]) .and. all(b(1, :) == merge([1, 1, 2, 2], [-1, -1, -1, -1], rank == 0)))
  call MPI_Allgatherv(a(2, :), 1, MPI_DOUBLE_PRECISION, b(2, :), [1, 1], [3, 1], MPI_DOUBLE_PRECISION, MPI_COMM_WORLD)
  CHECK(all(b(2, :) == [-1, 2, -1, 1]))
  call MPI_Allreduce_init(a(3, :), b(3, :), 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, request)
  do round = 1, 2
    a(3, :) = round
    call MPI_Start(request)
    b(3, 4) = round
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    CHECK(all(b(3, :) == [2, 2, 2, 1] * round))
  end do
  call MPI_Request_free(request)
end subroutine

subroutine files()
  integer :: a(8), i
  type(MPI_File) :: file
  a = [(i, i = 1, 8)]
  call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
  call MPI_File_write_at(file, 16_8 * rank, a(2:8:2), 2, MPI_2INTEGER, MPI_STATUS_IGNORE)
  call MPI_File_read_at(file, 16_8 * rank, a(7:1:-2), 4, MPI_INTEGER, MPI_STATUS_IGNORE)
  call MPI_File_close(file)
  CHECK(all(a == [8, 2, 6, 4, 4, 6, 2, 8]))
end subroutine

subroutine refusals()
  integer :: a(8), code, class
  type(MPI_Win) :: window
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
  call MPI_Send(a(1:8:2), 5, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, code)
  call MPI_Error_class(code, class)
  CHECK(class == MPI_ERR_COUNT)
  call MPI_Win_create(a(1:8:2), 16_8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, code)
  call MPI_Error_class(code, class)
  CHECK(class == MPI_ERR_BUFFER)
  call send_with_unknown_descriptor(MPI_INTEGER, MPI_COMM_WORLD, code)
  call MPI_Error_class(code, class)
  CHECK(class == MPI_ERR_BUFFER)
end subroutine
end program
