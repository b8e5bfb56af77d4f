# Checks the pairs that a pull request changes. Copy it to .github/workflows/ in a dataset, and set
# the repository variable PARANOIA_SOURCE to what npm should install: a git URL with a commit
# (git+https://HOST/OWNER/paranoia.git#COMMIT), or the URL of a tarball.
name: Check pairs

# A pair holds other people's scripts. This event gives them no secret and no right to write.
on: pull_request

permissions:
  contents: read

concurrency:
  group: check-pairs-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Paranoia
        env:
          SOURCE: ${{ vars.PARANOIA_SOURCE }}
        run: npm install --prefix "$RUNNER_TEMP/paranoia" "${SOURCE:?Set the repository variable PARANOIA_SOURCE}"
      # This is safe only on a runner that is thrown away and holds nothing private.
      - name: Trust the builds of the pull request
        run: '"$RUNNER_TEMP/paranoia/node_modules/.bin/paranoia" trust --yes'
      - name: Check the changed pairs
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          "$RUNNER_TEMP/paranoia/node_modules/.bin/paranoia" check --changed "$BASE" \
            --strict --sandbox docker --junit "$RUNNER_TEMP/checks.xml"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: checks
          path: ${{ runner.temp }}/checks.xml
          if-no-files-found: ignore
