// Rank 0 sends 20 to rank 1, which adds 1. The exit status is 0 if the sum over the ranks is 41.
module attributes {dlti.map = #dlti.map<"MPI:Implementation" = "@VENDOR@">} {
  func.func @main() -> i32 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %twenty = arith.constant 20 : i32
    %wanted = arith.constant 41 : i32
    %first = arith.constant 0 : index
    %value = memref.alloc() : memref<1xi32>
    %sum = memref.alloc() : memref<1xi32>

    %started = mpi.init : !mpi.retval
    %world = mpi.comm_world : !mpi.comm
    %rank = mpi.comm_rank(%world) : i32
    %sends = arith.cmpi eq, %rank, %zero : i32
    scf.if %sends {
      memref.store %twenty, %value[%first] : memref<1xi32>
      mpi.send(%value, %zero, %one, %world) : memref<1xi32>, i32, i32
    } else {
      mpi.recv(%value, %zero, %zero, %world) : memref<1xi32>, i32, i32
      %received = memref.load %value[%first] : memref<1xi32>
      %more = arith.addi %received, %one : i32
      memref.store %more, %value[%first] : memref<1xi32>
    }
    mpi.allreduce(%value, %sum, MPI_SUM, %world) : memref<1xi32>, memref<1xi32>
    %ended = mpi.finalize : !mpi.retval

    %found = memref.load %sum[%first] : memref<1xi32>
    %status = arith.subi %found, %wanted : i32
    return %status : i32
  }
}
