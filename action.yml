name: evidence
description: Verify n8n evidence bundles, or scan workflows for secrets, and annotate what is wrong.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: What to check, one path or glob on each line. A glob that matches nothing fails.
    default: workflow-bundle.zip
  command:
    description: verify, or scan for the safety checks alone.
    default: verify
  strict:
    description: Also fail on a warning, and on a check that could not run.
    default: "true"
  allow-mismatch:
    description: Pass a consistent bundle whose observations differ from its expectations.
    default: "false"
  accept-waivers:
    description: Accept the false alarms of the credentials check that the bundle's author has waived.
    default: "false"
  articles:
    description: Markdown or HTML files whose marked figures must match the bundle, one path or glob on each line.
    default: none
  digest:
    description: The digest that the bundle must have.
    default: none
  frozen:
    description: The published freeze that the bundle's protocol must match.
    default: none
  signers:
    description: A file of allowed signers, one of whom must have signed the bundle.
    default: none
  sarif:
    description: A file to write the findings to as SARIF, whether or not the check passes.

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build evidence
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -o "$RUNNER_TEMP/evidence-action/" ./cmd/evidence

    - name: Check
      shell: bash
      # Inputs reach the script as variables, so that none is ever read as shell.
      env:
        PATHS: ${{ inputs.paths }}
        COMMAND: ${{ inputs.command }}
        STRICT: ${{ inputs.strict }}
        ALLOW_MISMATCH: ${{ inputs.allow-mismatch }}
        ACCEPT_WAIVERS: ${{ inputs.accept-waivers }}
        ARTICLES: ${{ inputs.articles }}
        DIGEST: ${{ inputs.digest }}
        FROZEN: ${{ inputs.frozen }}
        SIGNERS: ${{ inputs.signers }}
        SARIF: ${{ inputs.sarif }}
      run: |
        refuse() { echo "::error title=evidence::$1"; exit 2; }
        switch() {
          case "$2" in
            true) args+=("--$1") ;;
            false) ;;
            *) refuse "The input $1 must be true or false." ;;
          esac
        }
        # An empty value is passed on and refused: an unset variable must not switch a check off.
        option() { if [ "$2" != none ]; then args+=("--$1=$2"); fi; }
        # Adds each file that the lines of $2 match, after the prefix $1.
        files() {
          local pattern file
          while IFS=$' \t' read -r pattern; do
            local IFS=''
            for file in $pattern; do args+=("$1$file"); done
          done <<< "${2//$'\r'/}"
        }

        case "$COMMAND" in
          verify | scan) args=() ;;
          *) refuse "The input command must be verify or scan." ;;
        esac
        switch strict "$STRICT"
        switch allow-mismatch "$ALLOW_MISMATCH"
        switch accept-waivers "$ACCEPT_WAIVERS"
        option digest "$DIGEST"
        option frozen "$FROZEN"
        option signers "$SIGNERS"
        if [ "$ARTICLES" != none ]; then
          [ -n "${ARTICLES//[[:space:]]/}" ] || refuse "The input articles is empty."
          files --article= "$ARTICLES"
        fi
        args+=(--)
        files '' "$PATHS"

        evidence="$RUNNER_TEMP/evidence-action/evidence"
        if [ -n "$SARIF" ]; then
          mkdir -p -- "$(dirname -- "$SARIF")"
          : > "$SARIF"
          # The call below says what is wrong, and decides the step.
          "$evidence" "$COMMAND" --format sarif "${args[@]}" > "$SARIF" 2> /dev/null || true
        fi
        "$evidence" "$COMMAND" --format github "${args[@]}"
