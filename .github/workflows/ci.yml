name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}

jobs:
  all:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # The tests of isolation need bubblewrap, which Ubuntu's default keeps from making namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The tests run in the headless shell as well as in Chrome, and Ubuntu has no package of the shell.
      - run: |
          shell=$(npx --yes @puppeteer/browsers install chrome-headless-shell@stable --path "$RUNNER_TEMP")
          dirname "${shell##* }" >> "$GITHUB_PATH"
      - run: .ci/run

  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: scripts/setup
      - run: tests/install

  systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      # Both runners come with Chrome. The other tests need Debian's fonts and tools.
      - run: cargo test --locked --package fidelis-core --lib
      - run: cargo test --locked --test portable
