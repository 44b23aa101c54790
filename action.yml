name: harness
description: Install harness, check that the generated files are current, and judge the change by the project's rules.
inputs:
  since:
    description: The revision that the change starts from. The default is the pull request's base, or what the push replaced.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  working-directory:
    description: The folder that holds `harness.toml`.
    default: .
  download-url:
    description: The folder that holds the archives. The default is the release of this action's own version.
    default: ""
runs:
  using: composite
  steps:
    - name: Install harness
      shell: bash
      env:
        URL: ${{ inputs.download-url }}
        REPOSITORY: ${{ github.action_repository }}
      run: |
        case $RUNNER_OS-$RUNNER_ARCH in
          Linux-X64) target=x86_64-unknown-linux-gnu ;;
          Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
          macOS-X64) target=x86_64-apple-darwin ;;
          macOS-ARM64) target=aarch64-apple-darwin ;;
          *) echo "::error::harness has no release for $RUNNER_OS on $RUNNER_ARCH" && exit 1 ;;
        esac
        version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        url=${URL:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version}
        archive=harness-rules-$target.tar.gz
        cd "$(mktemp -d "$RUNNER_TEMP/harness.XXXXXX")"
        curl --fail --silent --show-error --location --retry 3 --remote-name-all "$url/$archive" "$url/$archive.sha256"
        shasum --algorithm 256 --check "$archive.sha256"
        tar -xzf "$archive"
        echo "$PWD/harness-rules-$target" >>"$GITHUB_PATH"
    - name: Check the generated files
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: harness generate --check
    - name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        PUSHED_OVER: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        # A new branch replaces nothing, and a clone lacks what a forced push replaced.
        if [[ -z $SINCE ]] || { [[ $SINCE == "$PUSHED_OVER" ]] && ! git cat-file -e "$SINCE^{commit}" 2>/dev/null; }; then
          if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
            echo "::error::harness needs the history; give actions/checkout 'fetch-depth: 0'" && exit 1
          fi
          SINCE=origin/${DEFAULT_BRANCH:-$GITHUB_REF_NAME}
        fi
        harness check --since="$SINCE" --trust --format github
