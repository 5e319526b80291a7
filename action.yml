name: rollguard
description: Find what will go wrong in Kubernetes canary and blue-green releases
branding:
  icon: shield
  color: yellow

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  args:
    description: Further flags for rollguard, separated by spaces
    default: ""
  base:
    description: A Git revision, such as origin/main. With it, the action previews the change from there
    default: ""
  token:
    description: The token with which a preview comments on the pull request. Empty for no comment
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      env:
        ORIGIN: ${{ github.server_url }}/${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
        # Only a release's own tag or commit may take its binary. Any other ref has other code, and is built.
        if [[ $REF == "$tag" ]] || git ls-remote "$ORIGIN" "$tag" "$tag^{}" 2>/dev/null | cut -f1 | grep -qxF -- "$REF"; then
          scripts/install-release "$ORIGIN/releases/download/$tag" "$RUNNER_TEMP/rollguard/bin"
        else
          echo "source=$(find Cargo.toml Cargo.lock host -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
        fi
    - id: cache
      if: steps.release.outputs.source
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/rollguard
        key: rollguard-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.source }}
    - if: steps.release.outputs.source && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/host" --root "$RUNNER_TEMP/rollguard"
    # Now, because a finding fails the job, and a failed job saves no cache.
    - if: steps.release.outputs.source && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/rollguard
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
      run: |
        paths=()
        while IFS= read -r path; do [[ -z $path ]] || paths+=("$path"); done <<<"$PATHS"
        read -ra flags <<<"$ARGS"
        rollguard() { "$RUNNER_TEMP/rollguard/bin/rollguard" "$@" ${flags[@]+"${flags[@]}"} -- "${paths[@]}"; }
        if [[ -z $BASE ]]; then
          rollguard check --format github
        else
          # The second run has the same exit status, and adds the annotations.
          rollguard preview --base="$BASE" --format markdown 2>/dev/null | tee "$RUNNER_TEMP/rollguard.md" >>"$GITHUB_STEP_SUMMARY" || true
          rollguard preview --base="$BASE" --format github
        fi
    - if: ${{ !cancelled() && inputs.base != '' && inputs.token != '' && github.event.pull_request.number }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        comment=$RUNNER_TEMP/rollguard.md issues=repos/$GITHUB_REPOSITORY/issues
        [[ -s $comment ]] || echo "**rollguard:** The preview failed. The job's log says why." >"$comment"
        own='.[] | select(.user.type == "Bot" and (.body | startswith("**rollguard:**"))) | .id'
        id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1) || true
        if [[ -n $id ]]; then call=(--method PATCH "$issues/comments/$id"); else call=("$issues/$NUMBER/comments"); fi
        gh api "${call[@]}" --field "body=@$comment" --silent || echo "::notice::The token may not comment. The preview is in the job's summary."
