# .github/workflows/fidelis.yml. OWNER is whoever holds the copy of fidelis that you use.
name: Visual fidelity
on: [push, pull_request]
permissions: {contents: read}

jobs:
  fidelis:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # Build the candidate here.
      - uses: OWNER/fidelis@v0.1.0
        with:
          suite: suite
