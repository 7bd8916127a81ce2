AC_INIT([ring], [1])
AC_PROG_CC([mpicc])
AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([found no mpi.h])])
AC_SEARCH_LIBS([MPI_Init], [mpi mpich], [], [AC_MSG_ERROR([found no MPI library])])
AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
