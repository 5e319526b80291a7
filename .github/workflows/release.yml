# A tag such as v0.1.0 makes a draft release with the binaries, the plugin, the images and the component.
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
  component:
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
      - uses: actions/upload-artifact@v4
        with:
          name: component
          path: host/component/policy.*
          if-no-files-found: error

  # The build script compiles the component for the machine that it runs on, so nothing is cross-compiled.
  binary:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, extension: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      BINARY: rollguard${{ matrix.extension }}
      ARCHIVE: rollguard-${{ matrix.target }}.tar.gz
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update
          cargo "+$RUST_VERSION" build --release --locked --package rollguard
      - name: Check that it finds the example's fault
        run: |
          status=0
          "target/release/$BINARY" check examples/checkout || status=$?
          test "$status" = 1
      - run: tar -czf "$ARCHIVE" LICENSE README.md -C target/release "$BINARY"
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: ${{ env.ARCHIVE }}
          if-no-files-found: error

  plugin:
    strategy:
      matrix:
        architecture: [amd64, arm64]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: integrations/argo-rollouts/go.mod
          cache: false
      - run: scripts/build-plugin "rollguard-argo-plugin-linux-$GOARCH"
        env:
          GOARCH: ${{ matrix.architecture }}
      - uses: actions/upload-artifact@v4
        with:
          name: plugin-${{ matrix.architecture }}
          path: rollguard-argo-plugin-*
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
    needs: [component, binary, plugin, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum policy.* rollguard-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
