name: ML release tracker
description: Checks what the upgrades in a pull request do to the code.
inputs:
  paths:
    description: The project's folder, or several, one a line.
    default: .
  base:
    description: The revision whose pins are upgraded from. By default, that of the pull request, merge group or push.
    default: ""
  fail-on:
    description: The verdict from which the step fails (blocked, breaks, review or never).
    default: breaks
  fail-on-incomplete:
    description: Whether any gap fails the step, missing notes too. Code that was not compared fails it in any case.
    default: "false"
  comment:
    description: "Whether to keep a comment on the pull request, which needs `pull-requests: write`."
    default: "true"
  run:
    description: A command to run under both sets of pins, such as `pytest`. This runs the pull request's code.
    default: ""
  arguments:
    description: More for `tracker check`, such as `--python 3.12`.
    default: ""
  cache:
    description: Whether to keep the downloads, the release notes and what was read of the code between runs.
    default: "true"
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
    - id: uv
      uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      env:
        # The job's later steps keep their own uv.
        UV_NO_MODIFY_PATH: "1"
      with:
        version: 0.13.x
        enable-cache: false
        add-problem-matchers: false
        github-token: ${{ github.server_url == 'https://github.com' && github.token || '' }}
    - name: Install the tracker
      shell: bash
      env:
        UV: ${{ steps.uv.outputs.uv-path }}
      run: |
        export UV_TOOL_DIR="$RUNNER_TEMP/tracker/tools" UV_TOOL_BIN_DIR="$RUNNER_TEMP/tracker/bin"
        "${UV:-uv}" tool install --quiet --python ">=3.11,<3.14" "$GITHUB_ACTION_PATH"
    - name: Restore the cache
      if: inputs.cache == 'true'
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/tracker-data
        key: ml-release-tracker-${{ runner.os }}-${{ github.job }}-${{ github.run_id }}
        restore-keys: |
          ml-release-tracker-${{ runner.os }}-${{ github.job }}-
          ml-release-tracker-${{ runner.os }}-
    - id: check
      name: Check the upgrades
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_INCOMPLETE: ${{ inputs.fail-on-incomplete }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        TRACKER_COMMENT_TOKEN: ${{ inputs.token }}
        TRACKER_COMMENT_KEY: ${{ inputs.paths }} ${{ inputs.arguments }}
      run: |
        "$RUNNER_TEMP/tracker/bin/tracker" action
    - name: Save the cache
      # Also where the check fails, since the next push to a breaking upgrade needs it most.
      if: ${{ !cancelled() && inputs.cache == 'true' && steps.check.outputs.save-cache == 'true' }}
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/tracker-data
        key: ml-release-tracker-${{ runner.os }}-${{ github.job }}-${{ github.run_id }}
