name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUST_VERSION: "1.100"
  NODE_VERSION: "26"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-26]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ env.RUST_VERSION }}
          components: clippy, rustfmt
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ env.NODE_VERSION }}
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: scripts/test
      - if: runner.os == 'Windows'
        run: choco install ffmpeg --no-progress
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - if: runner.os != 'Linux'
        run: npm ci --ignore-scripts --prefix tests/tint
      - if: runner.os != 'Linux'
        run: cargo test --locked --release

  archive:
    strategy:
      matrix:
        include:
          # Ubuntu 22.04's glibc 2.35, so that the program also runs on that release and on Debian 12.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: "buildpack-deps:jammy" }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { os: macos-26, target: aarch64-apple-darwin }
          - { os: macos-26, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ env.RUST_VERSION }}
          targets: ${{ matrix.target }}
      - run: scripts/archive ${{ matrix.target }}
        shell: bash
      - uses: actions/upload-artifact@v7
        with:
          name: marchpad-${{ matrix.target }}
          path: target/archives/*
