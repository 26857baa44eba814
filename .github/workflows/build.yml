# This workflow passes actionlint, and has never been run.
name: Build
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable
      - run: scripts/test
      - run: cargo fmt --check && cargo clippy --release --locked --all-targets -- -D warnings
      - run: scripts/package linux windows
      - uses: actions/upload-artifact@v4
        with: { name: linux-and-windows, path: target/dist }

  # Tests natively what the job above cross-builds and packages.
  windows:
    runs-on: windows-2025
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - run: git config --global core.autocrlf false
        shell: bash
      - uses: actions/checkout@v4
      - uses: msys2/setup-msys2@v2
        with:
          msystem: MINGW64
          path-type: inherit
          install: diffutils m4 make mingw-w64-x86_64-gcc mingw-w64-x86_64-ffmpeg
      - run: rustup default stable-x86_64-pc-windows-gnu
      - run: cargo test --release --locked --no-fail-fast

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && brew install ffmpeg parallel
      - run: cargo test --release --locked --no-fail-fast
      - run: scripts/package macos
      - uses: actions/upload-artifact@v4
        with: { name: macos, path: target/dist }
