context:
  version: ${{ load_from_file("../../Cargo.toml").workspace.package.version }}

package:
  name: anympi
  version: ${{ version }}

source:
  path: ../..

build:
  script: scripts/install.sh "$PREFIX"
  dynamic_linking:
    # The libraries find each other by run paths of their own.
    binary_relocation: false

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("fortran") }}
    - ${{ stdlib("c") }}
    - rust >=1.94

tests:
  - script:
      - anympi doctor --mpi mpich
    requirements:
      run:
        - mpich

about:
  summary: Any MPI program on any MPI library
  license: MIT OR Apache-2.0
  license_file: [LICENSE-MIT, LICENSE-APACHE]
