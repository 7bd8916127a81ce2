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
      - run: .ci/run
