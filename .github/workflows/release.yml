# A tag such as v0.2.0 builds the wheels, the source distribution and the binaries, and drafts a GitHub release of
# them. A manual run only builds and tests them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: "1.100"

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # Linux binaries are built on the oldest runner, since they need its glibc or a later one.
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUST_VERSION" --profile minimal && rustup default "$RUST_VERSION"
      - name: Build, test and archive the binary
        run: |
          cargo build --release --locked --bin permutant
          target/release/permutant rank examples/election.soc
          mkdir -p dist "permutant-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/release/permutant.exe LICENSE README.md "permutant-$TARGET"
            7z a "dist/permutant-$TARGET.zip" "permutant-$TARGET"
          else
            cp target/release/permutant LICENSE README.md "permutant-$TARGET"
            tar -czf "dist/permutant-$TARGET.tar.gz" "permutant-$TARGET"
          fi
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUST_VERSION }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl
          python examples/committee.py
          python -m permutant --version | tee version.txt
          if [ "$GITHUB_REF_TYPE" = tag ]; then grep --word-regexp --fixed-strings "${GITHUB_REF_NAME#v}" version.txt; fi
      - name: Build the source distribution
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" dist/* SHA256SUMS --repo "$GITHUB_REPOSITORY" --draft --generate-notes
