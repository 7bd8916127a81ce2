context:
  version: "0.2.0"

package:
  name: anympi
  version: ${{ version }}

source:
  path: ../..

build:
  script: packaging/conda/build.sh
  dynamic_linking:
    # The libraries find each other by run paths of their own.
    binary_relocation: false

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("fortran") }}
    - ${{ stdlib("c") }}
    - patchelf
    - rust >=1.94

tests:
  - script:
      - anympi --version | grep -Fx "anympi ${{ version }}"
      - anympi doctor --mpi mpich
    requirements:
      run:
        - mpich

about:
  summary: Any MPI program on any MPI library
  license: MIT OR Apache-2.0
  license_file: [LICENSE-MIT, LICENSE-APACHE]
