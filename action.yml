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
    description: Further flags for `rollguard check`, separated by spaces
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "digest=$(find Cargo.lock host -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/rollguard
        key: rollguard-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/host" --root "$RUNNER_TEMP/rollguard"
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
      run: |
        paths=()
        while IFS= read -r path; do [[ -z $path ]] || paths+=("$path"); done <<<"$PATHS"
        read -ra flags <<<"$ARGS"
        "$RUNNER_TEMP/rollguard/bin/rollguard" check --format github ${flags[@]+"${flags[@]}"} -- "${paths[@]}"
