name: Release
on:
  push: {tags: ['v*']}
permissions: {contents: read}
defaults: {run: {shell: bash}}

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      # Zig links against an older C library than the runner has.
      - if: runner.os == 'Linux'
        run: |
          scripts/package dist '--zig --compatibility manylinux_2_28'
          scripts/check-glibc target/package-work/npm/programs/*/fidelis
      - if: runner.os != 'Linux'
        run: scripts/package
      - run: |
          scripts/archive target/package-work/npm/programs/*/fidelis* dist
          cp target/packages/*.whl dist
          cp target/packages/*.tgz "dist/npm-${{ matrix.runner }}.tgz"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: |
          scripts/join-packages dist dist/npm-windows-*.tgz dist/npm-macos-*.tgz dist/npm-ubuntu-*.tgz
          rm dist/npm-*.tgz
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
