name: CI
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    # Two of the core backends are Debian 12's packages.
    container:
      image: rust:1.95-bookworm
      # The container test makes namespaces, and ranks talk through shared memory.
      options: --privileged --shm-size 2g
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y python3-pip && rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none, micromamba-binary-path: /usr/local/bin/micromamba }
      - run: .ci/run

  # Intel MPI, the images and the instruction budgets are for x86-64 alone.
  aarch64:
    runs-on: ubuntu-24.04-arm
    container:
      image: rust:1.95-bookworm
      options: --shm-size 2g
    timeout-minutes: 45
    env:
      TEST_BACKENDS: mpich5 openmpi5
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install -y python3-pip gfortran
      - run: scripts/demo.sh
      - run: cargo test --locked -p anympi-tests -- fortran::built_by_us threads_share_every_table sessions_work_alone
