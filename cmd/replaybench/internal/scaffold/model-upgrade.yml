# When a pull request changes a suite, replay it on the model that it names now
# and on the one that it named on the base branch.
name: Model upgrade

on:
  pull_request:
    paths: ["suites/**"]

permissions:
  contents: read
  pull-requests: write
  checks: write

concurrency:
  group: model-upgrade-${{ github.ref }}
  cancel-in-progress: true

jobs:
  replay:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
[[- if .FromVariable ]]

      # Set the repository variable REPLAYBENCH_REPOSITORY to OWNER/NAME of your
      # copy of replaybench, and REPLAYBENCH_REF to the commit that you trust.
      - name: Say if replaybench's location is not set
        if: vars.REPLAYBENCH_REPOSITORY == ''
        run: |
          echo "::error::Set the repository variable REPLAYBENCH_REPOSITORY to OWNER/NAME of your copy of replaybench."
          exit 1
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.REPLAYBENCH_REPOSITORY }}
          ref: ${{ vars.REPLAYBENCH_REF }}
          path: .replaybench/action
          persist-credentials: false
[[- end ]]

      # Install the project's toolchains here, if the runner lacks them.

      # This step has the models' keys and no GitHub token.
      - uses: [[ .Action ]]
        with:
          baseline-ref: origin/${{ github.base_ref }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      - uses: actions/upload-artifact@v4
        if: always() && hashFiles('replaybench-run/run.json') != ''
        with:
          name: replaybench-run
          path: replaybench-run
          overwrite: true

      # This one has the token and no key, and runs even when the replay was red.
      - uses: [[ .Action ]]
        if: always() && hashFiles('replaybench-run/run.json') != ''
        with:
          command: publish
