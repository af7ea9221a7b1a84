# Publishes the sandbox image. docs/image-release.md has the settings that it needs.
# It uses no action: all but Trivy comes with GitHub's runner.
name: Publish the sandbox image

"on":
  workflow_dispatch:
    inputs:
      provider:
        description: Where to publish
        type: choice
        options: [daytona, docker]
      confirmation:
        description: Type PUBLISH
        type: string
        required: true

concurrency:
  group: sandbox-image
  cancel-in-progress: false

permissions:
  contents: read
  checks: read
  statuses: read
  packages: write

defaults:
  run:
    shell: bash

jobs:
  publish:
    name: publish-sandbox-image
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    environment: sandbox-image
    env:
      CONFIG: ${{ vars.REINS_CONFIG }}
      FOLDER: image/sandbox
      PROVIDER: ${{ inputs.provider }}
    steps:
      - id: request
        name: Check the request
        env:
          CONFIRMATION: ${{ inputs.confirmation }}
        run: |
          [[ $GITHUB_REF == refs/heads/main ]] || { echo "::error::Start this from main."; exit 1; }
          [[ $CONFIRMATION == PUBLISH ]] || { echo "::error::Type PUBLISH to confirm."; exit 1; }

      - id: checks
        name: Require green checks on this commit
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          commit=repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA
          outcomes=$(
            gh api --paginate "$commit/check-runs" \
              --jq '.check_runs[] | select(.name != "publish-sandbox-image") | "\(.conclusion // .status) \(.name)"' &&
              gh api --paginate "$commit/status" --jq '.statuses[] | "\(.state) \(.context)"'
          )
          grep -q '^success ' <<<"$outcomes" || { echo "::error::No check has passed on this commit."; exit 1; }
          if grep -Ev '^(success|skipped|neutral) ' <<<"$outcomes"; then
            echo "::error::The checks above have not passed."
            exit 1
          fi

      - name: Check out this commit
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh repo clone "$GITHUB_REPOSITORY" . -- --no-checkout
          git checkout -B main "$GITHUB_SHA"
          [[ -f $CONFIG ]] || { echo "::error::Set the variable REINS_CONFIG to the configuration file's path."; exit 1; }

      - id: audit
        name: Audit the locks
        run: |
          cd "$FOLDER"
          contexts=$(jq -r '".", (.contexts // {})[]' pins.json)
          mapfile -t inputs <<<"$contexts"
          find "${inputs[@]}" -name package-lock.json -printf '%h\n' | while read -r locked; do
            npm audit --prefix "$locked" --package-lock-only --audit-level=moderate
          done

      - name: Install Trivy
        env:
          VERSION: ${{ vars.TRIVY_VERSION }}
          SHA256: ${{ vars.TRIVY_SHA256 }}
        run: |
          : "${VERSION:?Set the variable TRIVY_VERSION}" "${SHA256:?Set the variable TRIVY_SHA256}"
          mkdir "$RUNNER_TEMP/trivy"
          cd "$RUNNER_TEMP/trivy"
          curl -fsSL --max-time 300 -o trivy.tar.gz \
            "https://github.com/aquasecurity/trivy/releases/download/v$VERSION/trivy_${VERSION}_Linux-64bit.tar.gz"
          sha256sum --check --strict <<<"$SHA256  trivy.tar.gz"
          tar -xzf trivy.tar.gz trivy
          echo "$PWD" >>"$GITHUB_PATH"

      # Before any step that holds a key.
      - name: Build Reins
        run: bin/reins --version

      - name: Log in to GitHub's registry
        if: inputs.provider == 'docker'
        env:
          GH_TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"

      - name: Publish
        env:
          DAYTONA_API_KEY: ${{ secrets.DAYTONA_API_KEY }}
        run: |
          name=$(bin/reins snapshot publish --config "$CONFIG" --provider "$PROVIDER" --run-id "$GITHUB_RUN_ID")
          echo "Published. To use it, run this and have the change reviewed:" \
            "\`reins snapshot promote --config $CONFIG --provider $PROVIDER $name\`" >>"$GITHUB_STEP_SUMMARY"
          if [[ $name == localhost/* ]]; then
            echo "::error::The image ends with this runner. Set release.repository to a registry's."
            exit 1
          fi
          bin/reins snapshot preflight --config "$CONFIG" --provider "$PROVIDER" "$name"
