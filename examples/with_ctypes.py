"""A language binding in small: MPI through dlopen and dlsym, with no header and no compiler.

Usage: mpiexec -n 2 python3 with_ctypes.py PREFIX/lib/anympi/standard/libmpi_abi.so.1
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p

mpi = ctypes.CDLL(sys.argv[1])
mpi.anympi_backend.restype = c_char_p


def constant(name: str) -> int:
    value = ctypes.c_ssize_t()
    if mpi.anympi_constant(name.encode(), byref(value)) != 0:
        raise KeyError(name)
    return value.value


def size_of(name: str) -> int:
    size = c_size_t()
    if mpi.anympi_type_layout(name.encode(), byref(size), None) != 0:
        raise KeyError(name)
    return size.value


def main() -> None:
    world, integer = c_void_p(constant("MPI_COMM_WORLD")), c_void_p(constant("MPI_INT"))
    status = ctypes.create_string_buffer(size_of("MPI_Status"))
    mpi.anympi_empty_status(status)
    vendor, version = (mpi.anympi_backend(key).decode() for key in (b"vendor", b"version"))
    service = ("absent", "native", "filled in")[mpi.anympi_function(b"MPI_Send_c")]

    mpi.MPI_Init(None, None)
    rank, size, source = c_int(), c_int(), c_int()
    mpi.MPI_Comm_rank(world, byref(rank))
    mpi.MPI_Comm_size(world, byref(size))
    token, following = c_int(rank.value), (rank.value + 1) % size.value
    anyone = constant("MPI_ANY_SOURCE")
    mpi.MPI_Sendrecv_replace(byref(token), 1, integer, following, 0, anyone, 0, world, status)
    mpi.MPI_Status_get_source(status, byref(source))
    if rank.value == 0:
        print(f"{size.value} ranks on {vendor} {version}: {token.value} came from {source.value}")
        print(f"MPI_Send_c is {service}; CUDA: {mpi.MPIX_Query_cuda_support()}")
        print(f"MPI_INT is supported: {mpi.anympi_datatype_supported(integer)}")
    mpi.MPI_Finalize()


main()
