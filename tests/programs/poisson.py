"""Solves a system whose answer is known, with PETSc on a communicator of mpi4py's."""

from mpi4py import MPI
from petsc4py import PETSc

comm, unknowns = MPI.COMM_WORLD.Dup(), 200
matrix = PETSc.Mat().createAIJ(unknowns, nnz=3, comm=comm)
for row in range(*matrix.getOwnershipRange()):
    for column in range(max(row - 1, 0), min(row + 2, unknowns)):
        matrix[row, column] = 2 if column == row else -1
matrix.assemble()
found, wanted = matrix.createVecs()
wanted.setArray(range(*wanted.getOwnershipRange()))

solver = PETSc.KSP().create(comm)
solver.setOperators(matrix)
solver.setType("cg")
solver.setTolerances(rtol=1e-13)
solver.solve(matrix * wanted, found)
assert (found - wanted).norm() < 1e-6 < wanted.norm()
if comm.rank == 0:
    print(f"solved on {matrix.comm.size} ranks:", " ".join(MPI.Get_library_version().split()))
