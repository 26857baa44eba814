# This workflow passes actionlint, and has never been run.
name: Build
on: [push, pull_request]
permissions:
  contents: read

env:
  DXC_RELEASE: v1.8.2505.1
  GH_TOKEN: ${{ github.token }}

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable
      - run: scripts/test
      - run: cargo fmt --check && cargo clippy --release --locked --all-targets -- -D warnings
      - run: gh release download "$DXC_RELEASE" -R microsoft/DirectXShaderCompiler -p 'dxc_*.zip' -O target/dxc.zip
      - run: DXC_ZIP=target/dxc.zip scripts/package linux windows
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
          msystem: UCRT64
          install: diffutils m4 make
          pacboy: gcc:p rust:p ffmpeg:p
      # wgpu takes DXC if it finds it, and otherwise FXC, which is far slower.
      - run: |
          gh release download "$DXC_RELEASE" -R microsoft/DirectXShaderCompiler -p 'dxc_*.zip' -O dxc.zip
          7z e dxc.zip -otarget/release/deps bin/x64/dxcompiler.dll
          cp target/release/deps/dxcompiler.dll target/release
        shell: bash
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
