# Works as it is in any repository that has recallgate among its dependencies. docs/gate/nightly.md explains it.
name: Nightly

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each run starts from the history that the one before it saved.
concurrency:
  group: nightly-${{ github.ref }}
  cancel-in-progress: false

defaults:
  run:
    shell: bash

env:
  RUN_ID: nightly-${{ github.run_number }}-${{ github.run_attempt }}
  HISTORY: recallgate-history-${{ github.run_id }}-${{ github.run_attempt }}

jobs:
  nightly:
    runs-on: ${{ vars.NIGHTLY_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 20
          cache: npm
      - run: npm ci

      - name: Choose the folders of data sets and models
        run: |
          echo "RECALLGATE_DATASETS=$RUNNER_TEMP/datasets" >> "$GITHUB_ENV"
          echo "RECALLGATE_MODELS=$RUNNER_TEMP/models" >> "$GITHUB_ENV"

      # Each cache is saved before the gates run, so that a failed night keeps it too.
      - name: Restore the data sets
        id: datasets
        if: vars.NIGHTLY_DATASETS != ''
        uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/datasets
          key: recallgate-datasets-${{ vars.NIGHTLY_DATASETS }}
      - name: Get the data sets
        id: get-datasets
        if: vars.NIGHTLY_DATASETS != '' && steps.datasets.outputs.cache-hit != 'true'
        env:
          NAMES: ${{ vars.NIGHTLY_DATASETS }}
        run: for name in $NAMES; do npx --no -- recallgate datasets get "$name"; done
      - name: Save the data sets
        if: steps.get-datasets.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: ${{ runner.temp }}/datasets
          key: ${{ steps.datasets.outputs.cache-primary-key }}

      - name: Restore the models
        id: models
        if: vars.NIGHTLY_MODELS == 'true'
        uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/models
          key: recallgate-models-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('package-lock.json') }}
      - name: Get the models
        id: get-models
        if: vars.NIGHTLY_MODELS == 'true' && steps.models.outputs.cache-hit != 'true'
        run: |
          npx --no -- recallgate models enable --store "$RUNNER_TEMP/store"
          npx --no -- recallgate stop --store "$RUNNER_TEMP/store"
      - name: Save the models
        if: steps.get-models.outcome == 'success'
        uses: actions/cache/save@v6
        with:
          path: ${{ runner.temp }}/models
          key: ${{ steps.models.outputs.cache-primary-key }}

      - name: Restore the history
        id: history
        uses: actions/cache/restore@v6
        with:
          path: out/runs
          key: ${{ env.HISTORY }}
          restore-keys: recallgate-history-

      - name: Run the gates
        # Less than the job has, so that the steps below still run.
        timeout-minutes: 335
        run: npx --no -- recallgate run nightly --out out --run-id "$RUN_ID"

      - name: Show the summary
        if: ${{ !cancelled() }}
        run: |
          summary="out/runs/$RUN_ID/summary.md"
          if [[ -f $summary ]]; then cat "$summary"; else echo "Run $RUN_ID did not finish; see its log."; fi >> "$GITHUB_STEP_SUMMARY"
      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: ${{ env.RUN_ID }}
          path: |
            out/runs/${{ env.RUN_ID }}/report.*
            out/runs/${{ env.RUN_ID }}/summary.md
            out/runs/${{ env.RUN_ID }}/junit.xml
          if-no-files-found: ignore

      # A failed night belongs in the history. An unfinished one does not: its work folder holds stores and text.
      - name: Prune the history
        id: prune
        if: ${{ !cancelled() && steps.history.outcome == 'success' && hashFiles(format('out/runs/{0}/report.json', env.RUN_ID)) != '' }}
        run: npx --no -- recallgate prune --out out --keep 90
      - name: Save the history
        if: ${{ !cancelled() && steps.prune.outcome == 'success' }}
        uses: actions/cache/save@v6
        with:
          path: out/runs
          key: ${{ env.HISTORY }}
