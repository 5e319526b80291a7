# A tag such as v0.1.0 makes a draft release with the binaries, the wheels, the plugin, the images and the component.
# Run by hand, it builds the same files and publishes nothing.
name: release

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
  RUST_VERSION: "1.95"

jobs:
  component-and-plugin:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Check that the sources give the committed component
        run: |
          scripts/build-component
          git diff --exit-code -- host/component
      - uses: actions/setup-go@v6
        with:
          go-version-file: integrations/argo-rollouts/go.mod
          cache: false
      - run: scripts/build-release plugin
      - uses: actions/upload-artifact@v4
        with:
          name: plugin
          path: dist/*
          if-no-files-found: error

  # The build script compiles the component for the machine that it runs on, so nothing is cross-compiled.
  binary:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the tarball and the wheel
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update
          pipx install maturin==1.12.6
          RUSTUP_TOOLCHAIN=$RUST_VERSION scripts/build-release binary
      - name: Check that it finds the example's fault
        run: |
          pipx install dist/*.whl
          status=0
          rollguard check examples/pause || status=$?
          test "$status" = 1
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.runner }}
          path: dist/*
          if-no-files-found: error

  image:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, architecture: amd64 }
          - { runner: ubuntu-24.04-arm, architecture: arm64 }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: rollguard-image-${{ matrix.architecture }}.tar.gz
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          docker build --tag "rollguard:$version" .
          docker build --tag "rollguard-krm:$version" --target krm .
          docker run --rm "rollguard:$version" rules
          docker save "rollguard:$version" "rollguard-krm:$version" | gzip >"$ARCHIVE"
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.architecture }}
          path: ${{ env.ARCHIVE }}
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [component-and-plugin, binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          scripts/build-release index
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
