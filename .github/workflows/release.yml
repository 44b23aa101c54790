# A tag such as v0.1.0 builds and tries every package, and attaches them to a draft release. Nothing goes to a registry.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Check that the tag is the version, which the action relies on
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: packaging/build "$RUNNER_TEMP/packages"
      - run: packaging/verify "$RUNNER_TEMP/packages"
      - name: Try the action
        uses: ./
        with:
          download-url: file://${{ runner.temp }}/packages
          since: HEAD
      - name: Keep one copy of the npm package that every platform shares
        if: matrix.runner != 'ubuntu-24.04'
        run: rm "$RUNNER_TEMP"/packages/harness-rules-[0-9]*
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: ${{ runner.temp }}/packages
  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" packages/*
        env:
          GH_TOKEN: ${{ github.token }}
