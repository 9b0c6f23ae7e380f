name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    # Named by version, since the browser tests need the Chromium and Firefox that this image has.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Make room for PyTorch's CUDA libraries on the runner's 14 GB disk
        run: sudo rm -rf /usr/local/lib/android
      - run: make test
        env:
          PIP_NO_CACHE_DIR: "1"
