name: Release
on:
  push: {tags: ['v*']}
permissions: {contents: read}

jobs:
  build:
    strategy:
      matrix:
        # The oldest Ubuntu that GitHub is not retiring, so that the binary runs with an older C library too.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - run: scripts/package
      - run: scripts/archive target/dist/fidelis dist
      - run: cp target/packages/* dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
