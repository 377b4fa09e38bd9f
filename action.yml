name: retrylint
description: Check how a program handles API throttling, from a capture or by running it.
branding:
  icon: clock
  color: orange

inputs:
  captures:
    description: HAR, pcap or pcapng files, or directories of them, one to a line. Give this or `command`.
  command:
    description: A shell command to run behind the throttling proxy. Give this or `captures`.
  mode:
    description: "`probe` runs the command once per scenario, and `run` runs it once."
    default: probe
  fail-on:
    description: The least level that fails the step (error, warning, note or never).
  flags:
    description: More flags for retrylint, separated by white space.
  sarif:
    description: Where to write the SARIF report.
    default: retrylint.sarif
  upload-sarif:
    description: "Upload it to code scanning, which needs the permission `security-events: write`, and in a private repository `actions: read`."
    default: "false"

runs:
  using: composite
  steps:
    # The job's own Go, if it has one, stays the one on the path.
    - id: go
      shell: bash
      run: if ! command -v go; then echo missing=true >> "$GITHUB_OUTPUT"; fi

    - if: steps.go.outputs.missing
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - name: Build retrylint
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/retrylint-bin/" .

    - name: Run retrylint
      id: lint
      shell: bash
      # Inputs come in as variables, so that their text is never part of this script.
      env:
        CAPTURES: ${{ inputs.captures }}
        COMMAND: ${{ inputs.command }}
        MODE: ${{ inputs.mode }}
        FAIL_ON: ${{ inputs.fail-on }}
        FLAGS: ${{ inputs.flags }}
        SARIF: ${{ inputs.sarif }}
      run: |
        read -ra extra <<< "${FLAGS//$'\n'/ }"
        arguments=(--format github --output "sarif=$SARIF" "${extra[@]}")
        if [[ $FAIL_ON ]]; then arguments+=(--fail-on "$FAIL_ON"); fi

        if [[ $COMMAND && -z $CAPTURES ]]; then
          arguments=("$MODE" "${arguments[@]}" -- bash -c "$COMMAND")
        elif [[ $CAPTURES && -z $COMMAND ]]; then
          arguments=(analyze "${arguments[@]}" --)
          while read -r capture; do
            if [[ $capture ]]; then arguments+=("$capture"); fi
          done <<< "$CAPTURES"
        else
          echo "::error::Give retrylint either captures or command."
          exit 2
        fi

        status=0
        "$RUNNER_TEMP/retrylint-bin/retrylint" "${arguments[@]}" || status=$?
        # Uploading the report of a run that saw too little would close open alerts.
        if [[ $status -le 1 ]]; then echo complete=true >> "$GITHUB_OUTPUT"; fi
        exit "$status"

    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.lint.outputs.complete }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ inputs.sarif }}
        category: retrylint
