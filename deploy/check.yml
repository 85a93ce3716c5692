# For your own project: copy it to .github/workflows/, and set the variable TRACKER_GIT_URL to this repository.
name: Check the upgrade
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      GITHUB_TOKEN: ${{ github.token }}
      TRACKER_GIT_URL: ${{ vars.TRACKER_GIT_URL }}
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "git+$TRACKER_GIT_URL"
      - name: Check from the base branch's pin of torch to this branch's
        shell: bash
        run: |
          pin() { grep -oiE '^torch==[^ ;]+'; }
          old=$(git show "$BASE:requirements.txt" | pin)
          new=$(pin <requirements.txt)
          # Status 3 means no risk found, but notes missing. The summary says which.
          tracker check . --from "$old" --to "$new" --format markdown >>"$GITHUB_STEP_SUMMARY" || test $? = 3
