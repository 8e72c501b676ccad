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

      # Install the project's toolchains here, if the runner lacks them.

      # This step has the models' keys and no GitHub token.
      - uses: ./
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
      - uses: ./
        if: always() && hashFiles('replaybench-run/run.json') != ''
        with:
          command: publish
