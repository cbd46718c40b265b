name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The tests and a short run of every benchmark, on real processors of both kinds,
  # with the oldest Go that we support and with the newest.
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        go: ["1.26", stable]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: ${{ matrix.go }}
      - run: go run ./cmd/simdist demo
      - run: go test ./...
      - run: go test ./bench -run '^$' -bench . -benchtime 50ms -timeout 30m

  # Lint, emulators, cross-builds and the nested modules.
  full:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      # The tests with Prism need a network of loopback alone, and are skipped where AppArmor denies one.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
