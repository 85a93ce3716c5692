# For your own project: copy it to .github/workflows/. In the last line, replace OWNER with the GitHub account
# that holds your copy of the tracker.
name: Check the upgrade
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: recursive
      - uses: OWNER/ml-release-tracker@main
