# Compiles the binary on each system, and runs the demo with it outside the checkout.
name: Binaries

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, binary: houseguest }
          - { os: macos-latest, binary: houseguest }
          - { os: windows-latest, binary: houseguest.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task compile
      - name: Run the demo with an empty cache
        working-directory: ${{ runner.temp }}
        env:
          BINARY: ${{ github.workspace }}/dist/${{ matrix.binary }}
          DENO_DIR: ${{ runner.temp }}/empty-cache
        run: '"$BINARY" demo'
      - uses: actions/upload-artifact@v4
        with:
          name: houseguest-${{ runner.os }}-${{ runner.arch }}
          path: dist/${{ matrix.binary }}
          if-no-files-found: error
