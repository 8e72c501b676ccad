name: replaybench
description: Replay recorded coding sessions on a new model, or put the report on the pull request.

# Use it twice: with the models' keys to run, and without them to publish.
inputs:
  command:
    description: run, report (to merge shards) or publish.
    default: run
  paths:
    description: The suites to run, or the run folders to merge. Words and globs, as in a shell.
    default: suites/
  out:
    description: The run folder to write, or to publish.
    default: replaybench-run
  baseline-ref:
    description: Take the baseline from what each suite named at this revision.
    default: ""
  sandbox:
    description: required, auto or off.
    default: required
  args:
    description: Further flags, separated by white space.
    default: ""
  token:
    description: The GitHub token. Only publish is given it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: From publish. passed, regressed, failed or inconclusive.
    value: ${{ steps.publish.outputs.verdict }}
  headline:
    description: From publish. The verdict in one sentence.
    value: ${{ steps.publish.outputs.headline }}
  comment-url:
    description: From publish. The comment, if there is one.
    value: ${{ steps.publish.outputs.comment-url }}

runs:
  using: composite
  steps:
    - name: Name this build
      id: build
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
      run: |
        case $COMMAND in
          run | report | publish) ;;
          *) echo "replaybench: the input \"command\" must be run, report or publish" >&2 && exit 2 ;;
        esac
        cd "$GITHUB_ACTION_PATH"
        key=$(find "$PWD"/{go.mod,go.sum,cmd,compare,fixtures,internal,report,runner,suites/*.go} -type f |
          LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=$key" >>"$GITHUB_OUTPUT"
        echo "program=$RUNNER_TEMP/replaybench-$key/replaybench" >>"$GITHUB_OUTPUT"

    - name: Restore the build
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.build.outputs.program }}
        key: replaybench-${{ runner.os }}-${{ runner.arch }}-${{ steps.build.outputs.key }}

    # With the runner's own Go, so that the project's checks keep theirs.
    - name: Build
      shell: bash
      env:
        PROGRAM: ${{ steps.build.outputs.program }}
      run: |
        if [ ! -x "$PROGRAM" ]; then
          GOTOOLCHAIN=auto GOWORK=off go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$PROGRAM" ./cmd/replaybench
        fi

    # Saved now, since a red run would skip a save at the job's end.
    - name: Save the build
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.build.outputs.program }}
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Make bubblewrap work
      if: inputs.command == 'run'
      shell: bash
      env:
        SANDBOX: ${{ inputs.sandbox }}
      run: |
        works() { bwrap --unshare-all --ro-bind / / true 2>/dev/null; }
        if [ "$SANDBOX" != off ] && [ "$RUNNER_OS" = Linux ] && ! works; then
          command -v bwrap >/dev/null || { sudo -n apt-get update -qq && sudo -n apt-get install -y -qq bubblewrap; } || true
          works || sudo -n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || true
          works || echo "bubblewrap does not work here, so replaybench will try Landlock"
        fi

    - name: Run
      if: inputs.command != 'publish'
      shell: bash
      env:
        PROGRAM: ${{ steps.build.outputs.program }}
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        OUT: ${{ inputs.out }}
        BASELINE_REF: ${{ inputs.baseline-ref }}
        SANDBOX: ${{ inputs.sandbox }}
        ARGS: ${{ inputs.args }}
      run: |
        read -rd '' -a flags <<<"$COMMAND $ARGS" || true
        flags+=(--out "$OUT")
        if [ "$COMMAND" = run ]; then
          flags+=(--sandbox "$SANDBOX" ${BASELINE_REF:+--baseline-ref "$BASELINE_REF"})
        fi
        # With exec, a cancelled job's signal reaches the program, which saves its trials.
        # shellcheck disable=SC2086 # PATHS is words and globs.
        exec "$PROGRAM" "${flags[@]}" -- $PATHS

    - name: Publish
      id: publish
      if: inputs.command == 'publish'
      shell: bash
      env:
        PROGRAM: ${{ steps.build.outputs.program }}
        OUT: ${{ inputs.out }}
        ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        read -rd '' -a flags <<<"publish $ARGS" || true
        exec "$PROGRAM" "${flags[@]}" -- "$OUT"
