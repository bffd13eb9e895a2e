# See "Continuous integration" in docs/development.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include:
          # .ci/run installs Debian's packages, and fails without the shared test material.
          - name: linux-x86_64
            runner: ubuntu-24.04
            container: debian:12
            command: ${{ vars.LANEWISE_SHARED_REPOSITORY && '.ci/run' || './dev lint && ./dev test' }}
          - { name: linux-arm64, runner: ubuntu-24.04-arm, command: ./dev test && ./dev build }
          - { name: macos, runner: macos-26, command: ./dev test && ./dev build }
          - { name: windows, runner: windows-2025, command: pwsh dev.ps1 test && pwsh dev.ps1 build }
          - { name: ios, runner: macos-26, command: ./dev cross ios, app: SnowGlobe.app }
          - { name: android, runner: ubuntu-24.04, command: ./dev cross android, app: snow_globe.apk }
    env:
      # Cross builds take the sources of third-party libraries from it.
      LANEWISE_DEBIAN_MIRROR: ${{ vars.LANEWISE_DEBIAN_MIRROR }}
    steps:
      - name: Install what the tests expect of the system
        if: matrix.container
        run: apt-get update && apt-get install --yes ca-certificates cmake curl g++ git make python3 xz-utils

      - uses: actions/checkout@v5
        with: { path: lanewise, persist-credentials: false }

      - name: Check out the shared test material
        if: vars.LANEWISE_SHARED_REPOSITORY && !matrix.app
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.LANEWISE_SHARED_REPOSITORY }}
          path: shared
          persist-credentials: false

      - name: Say what is not tested
        if: ${{ !vars.LANEWISE_SHARED_REPOSITORY && !matrix.app }}
        run: echo "::warning::LANEWISE_SHARED_REPOSITORY is not set, so tests of the shared material are left out"

      - name: Require a Debian mirror
        if: matrix.app && !vars.LANEWISE_DEBIAN_MIRROR
        run: echo "::error::Set the repository variable LANEWISE_DEBIAN_MIRROR to a Debian mirror" && exit 1

      - name: Install the NDK
        if: matrix.name == 'android'
        env:
          RELEASE: 29.0.14206865
        run: |
          "$ANDROID_HOME/cmdline-tools/latest/bin/sdkmanager" "ndk;$RELEASE"
          echo "ANDROID_NDK_HOME=$ANDROID_HOME/ndk/$RELEASE" >>"$GITHUB_ENV"

      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/lanewise/ccache
            ~/.cache/lanewise/clang-tidy
            ~/AppData/Local/lanewise/ccache
          key: objects-${{ matrix.name }}-${{ github.sha }}
          restore-keys: objects-${{ matrix.name }}-

      - name: Build and test
        working-directory: lanewise
        run: ${{ matrix.command }}

      - if: matrix.app
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.app }}
          path: lanewise/build/cross/${{ matrix.name }}/bin/${{ matrix.app }}
          if-no-files-found: error
