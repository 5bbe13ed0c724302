# Both hooks use the krmwasm on the PATH: building it takes minutes and needs a wasm target.
- id: krmwasm
  name: krmwasm
  description: Render every package in place, and run its validators
  entry: krmwasm run --recursive --quiet --require-tracked
  language: system
  pass_filenames: false
  always_run: true
- id: krmwasm-check
  name: krmwasm check
  description: Fail if any package is invalid or not rendered, and write nothing
  entry: krmwasm run --recursive --quiet --require-tracked --check
  language: system
  pass_filenames: false
  always_run: true
