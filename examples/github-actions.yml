# Copy this to .github/workflows/ in the repository that holds your nightly.yml and inventory.
# The runner must reach the hosts and keep the history, so it is one of your own. A checkout
# wipes the workspace: put `results: /srv/lab/results` in nightly.yml.
name: Storage nightly

on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:

concurrency: storage-nightly

permissions:
  contents: read

jobs:
  night:
    runs-on: self-hosted
    timeout-minutes: 300 # more than time_budget
    steps:
      - uses: actions/checkout@v4
      # Standard output is the summary, in Markdown.
      - run: /opt/fiolab/bin/fiolab nightly nightly.yml >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: junit
          path: /srv/lab/results/junit.xml
