# A tag such as v0.1.0 makes a draft release. Started by hand, this only builds.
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

jobs:
  build:
    # Each is built on its own platform, so that the result can be run.
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: auto
          args: --release --out wheels
      # The archive takes the wheel's binary, which on Linux is linked against an old glibc.
      - name: Install it, and run its main job
        run: |
          python -m pip install --no-index --find-links wheels agentgen
          .ci/smoke.sh agentgen
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(agentgen --version)" = "agentgen ${GITHUB_REF_NAME#v}"
      - name: Make the archive
        env:
          TARGET: ${{ matrix.target }}
        run: |
          name=$(agentgen --version | tr ' ' -)-$TARGET
          mkdir -p dist "$name/completions"
          cp wheels/*.whl dist
          cp -R README.md CHANGELOG.md LICENSE-* docs schemas "$name"
          agentgen man "$name/man"
          agentgen completions bash >"$name/completions/agentgen.bash"
          agentgen completions fish >"$name/completions/agentgen.fish"
          agentgen completions powershell >"$name/completions/_agentgen.ps1"
          agentgen completions zsh >"$name/completions/_agentgen"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "$(command -v agentgen.exe)" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "$(command -v agentgen)" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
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
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum agentgen-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes agentgen-* SHA256SUMS
