name: release

on:
  push:
    tags: ["v*"]
  # Builds the archives and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The built-ins are compiled ahead of time for the build machine's architecture, so each
        # target has a runner of its own kind. The older Ubuntu asks for an older glibc.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: stable-${{ matrix.target }}
      BINARY: target/release/krmwasm${{ matrix.suffix }}
      NAME: krmwasm-${{ matrix.target }}
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip1 --no-self-update
          cargo build --locked --release --bin krmwasm
      - name: Render the example
        run: |
          cp -R examples/basic target/example
          "$BINARY" run target/example
          "$BINARY" run target/example --check
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "krmwasm ${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          mkdir -p dist "$NAME/completions"
          cp "$BINARY" LICENSE README.md "$NAME"
          "$BINARY" man >"$NAME/krmwasm.1"
          "$BINARY" completions bash >"$NAME/completions/krmwasm.bash"
          "$BINARY" completions zsh >"$NAME/completions/_krmwasm"
          "$BINARY" completions fish >"$NAME/completions/krmwasm.fish"
          "$BINARY" completions powershell >"$NAME/completions/krmwasm.ps1"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum krmwasm-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes krmwasm-* SHA256SUMS
