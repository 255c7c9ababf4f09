name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          # Only Linux installs Python packages.
          cache: ${{ runner.os == 'Linux' && 'pip' || '' }}
          cache-dependency-path: python/pyproject.toml
      - name: Cache the models
        if: runner.os == 'Linux'
        uses: actions/cache@v6
        with:
          path: ${{ runner.temp }}/models
          key: test-models-${{ runner.arch }}-${{ hashFiles('archive/models/**') }}

      - name: Lint, types and tests, with PostgreSQL and the models; ruff, mypy and pytest for the Python package
        if: runner.os == 'Linux'
        run: .ci/run
        env:
          RECALLGATE_TEST_MODELS: ${{ runner.temp }}/models
      - name: Tests
        if: runner.os != 'Linux'
        run: |
          npm ci
          npm test

      - name: The compiler's frozen tasks
        if: ${{ !cancelled() }}
        run: npm run eval:context -- --run-id context
      - name: The compiler's adversarial cases
        if: ${{ !cancelled() }}
        run: npm run eval:adversarial -- --run-id adversarial

      - name: Show the summaries
        if: ${{ !cancelled() && hashFiles('out/runs/*/summary.md') != '' }}
        run: cat out/runs/*/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: reports-${{ matrix.os }}-node${{ matrix.node }}-${{ github.run_attempt }}
          path: out/runs/*/report.*
          if-no-files-found: ignore
