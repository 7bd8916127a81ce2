project('ring', 'c', 'cpp', 'fortran')
executable('ring', '../ring.c', dependencies: dependency('mpi', language: 'c', version: '>=3.0'))
executable('sum-cxx', 'sum.cc', dependencies: dependency('mpi', language: 'cpp'))
executable('sum-fortran', 'sum.f90', dependencies: dependency('mpi', language: 'fortran'))
