name: ML release tracker
description: Checks what the upgrades in a pull request do to the code.
inputs:
  paths:
    description: The project's folder, or several, one a line.
    default: .
  base:
    description: The revision whose pins the pull request starts from.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  fail-on:
    description: The verdict from which the step fails (blocked, breaks, review or never).
    default: breaks
  fail-on-incomplete:
    description: Whether the step fails where something could not be checked. It warns in any case.
    default: "false"
  comment:
    description: "Whether to keep a comment on the pull request, which needs `pull-requests: write`."
    default: "true"
  arguments:
    description: More for `tracker check`, such as `--python 3.12`.
    default: ""
  token:
    description: For the comment, and on github.com for the release notes.
    default: ${{ github.token }}
outputs:
  verdict:
    description: blocked, breaks, review, incomplete or nothing-found.
    value: ${{ steps.check.outputs.verdict }}
  incomplete:
    description: Whether something could not be checked.
    value: ${{ steps.check.outputs.incomplete }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install the tracker
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "${PYTHON:-python3}" -m venv "$RUNNER_TEMP/tracker"
        PATH="$RUNNER_TEMP/tracker/bin:$RUNNER_TEMP/tracker/Scripts:$PATH" python -m pip install --quiet "$GITHUB_ACTION_PATH"
    - id: check
      name: Check the upgrades
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        FAIL_ON_INCOMPLETE: ${{ inputs.fail-on-incomplete }}
        COMMENT: ${{ inputs.comment }}
        ARGUMENTS: ${{ inputs.arguments }}
        NUMBER: ${{ github.event.pull_request.number }}
        TRACKER_COMMENT_TOKEN: ${{ inputs.token }}
        TRACKER_COMMENT_KEY: ${{ inputs.paths }} ${{ inputs.arguments }}
      run: |
        export PATH="$RUNNER_TEMP/tracker/bin:$RUNNER_TEMP/tracker/Scripts:$PATH"
        export TRACKER_DATA_DIR="${TRACKER_DATA_DIR:-$RUNNER_TEMP/tracker-data}"
        # The token of a company's own server is not for github.com, where the notes are.
        if [ "$GITHUB_SERVER_URL" = https://github.com ]; then export GITHUB_TOKEN="$TRACKER_COMMENT_TOKEN"; fi
        # A checkout has one commit by default. If this fails too, the check says what to do.
        if ! git cat-file -e "$BASE^{commit}" 2>/dev/null && git fetch --quiet --depth=1 origin "$BASE"; then
          BASE=$(git rev-parse FETCH_HEAD)
        fi
        read -ra flags <<<"--format github --fail-on $FAIL_ON ${ARGUMENTS//$'\n'/ }"
        if [ "$FAIL_ON_INCOMPLETE" != true ]; then flags+=(--allow-incomplete); fi
        if [ "$COMMENT" = true ] && [ -n "$NUMBER" ]; then flags+=(--comment "$NUMBER"); fi
        paths=()
        while read -r path; do if [ -n "$path" ]; then paths+=("$path"); fi; done <<<"${PATHS:-.}"
        tracker check --base "$BASE" "${flags[@]}" -- "${paths[@]}"
